import { contentCases } from './sites/content.ts';
import { fenceCases } from './sites/fence.ts';
import { pullCases } from './sites/pull.ts';
import { pushCases } from './sites/push.ts';
import { remoteCases } from './sites/remote.ts';
import { rolloutCases } from './sites/rollout.ts';
import { useCli } from './support/cli-process.ts';
import { useLab } from './support/lab.ts';

const lastSteps: (() => unknown)[] = [];
afterAll(() => Promise.all(lastSteps.map((step) => step())));

// Three clusters take long to start, so every case shares them, each in namespaces of its own.
const rig = {
  cli: useCli(),
  lab: useLab({ fleet: 0, modules: ['sites'] }),
  defer: (step: () => unknown) => void lastSteps.push(step),
};

pullCases(rig);
pushCases(rig);
contentCases(rig);
rolloutCases(rig);
remoteCases(rig);
fenceCases(rig);
