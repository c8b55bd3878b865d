import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { review } from '../../cli/installation/reviews.ts';
import { roleBindings, serviceAccounts } from '../../shared/kube/kinds.ts';
import { rollouts } from '../../shared/resources/kinds.ts';
import { useCli } from '../support/cli-process.ts';
import { serviceAccountToken } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';
import { useLab } from '../support/lab.ts';

export const CAMPAIGN = 'my-upgrade';
/** It loses its BGP sessions in its reboot, which fails the campaign. */
export const BROKEN = 'berlin-01';

/** A lab of six switches with none enrolled, and the built command to run against it. */
export function useJourney() {
  const cli = useCli();
  const bench = useLab({ fleet: 6, enroll: false });

  /** Someone at a shell, with this kubeconfig. */
  const person = (kubeconfig: () => string) => {
    const env = () => ({ ...process.env, KUBECONFIG: kubeconfig(), TZ: 'UTC' });
    const start = (...args: string[]) => cli.start(args, { env: env() });
    return {
      env,
      start,
      /** Resolves to the exit code and the output. Standard input is empty. */
      run(...args: string[]) {
        const command = start(...args);
        command.child.stdin.end();
        return command.ended;
      },
    };
  };

  return {
    cli,
    bench,
    /** Its context names no namespace. */
    admin: person(() => bench.lab.plane.kubeconfig),

    /** A ServiceAccount with one ready-made role, whose context names the device namespace. */
    async withRole(role: string, server = bench.lab.plane.server) {
      const { client, namespace, lab } = bench;
      const metadata = { namespace: 'default', name: role };
      const user = `system:serviceaccount:default:${role}`;
      if (!(await client.get(serviceAccounts, metadata))) {
        await client.create(serviceAccounts, { metadata });
        await client.create(roleBindings, {
          metadata: { namespace, name: role },
          roleRef: {
            apiGroup: 'rbac.authorization.k8s.io',
            kind: 'ClusterRole',
            name: `${lab.settings.name}-${role}`,
          },
          subjects: [{ kind: 'ServiceAccount', ...metadata }],
        });
      }
      const access = { verb: 'list', resource: rollouts, namespace };
      await eventually(async () =>
        expect((await review(client, access, { user, groups: [] })).allowed).toBe(true),
      );

      const authority = Buffer.from(lab.plane.caCertificate).toString('base64');
      const token = await serviceAccountToken(lab.plane, 'default', role);
      const kubeconfig = join(cli.scratch, `${role}-${new URL(server).port}.json`);
      await writeFile(
        kubeconfig,
        JSON.stringify({
          apiVersion: 'v1',
          kind: 'Config',
          clusters: [{ name: 'lab', cluster: { server, 'certificate-authority-data': authority } }],
          users: [{ name: role, user: { token } }],
          contexts: [{ name: 'lab', context: { cluster: 'lab', user: role, namespace } }],
          'current-context': 'lab',
        }),
      );
      return { ...person(() => kubeconfig), user, kubeconfig };
    },
  };
}
