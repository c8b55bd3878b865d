import { App, type Chart } from 'cdk8s';
import { AdmissionChart } from './admission.ts';
import type { Installation } from './config/installation.ts';
import { CrdChart } from './crds.ts';
import { FoundationChart } from './foundation.ts';
import { PeopleRolesChart } from './people-roles.ts';
import { RbacChart } from './rbac.ts';
import { WorkloadChart } from './workloads.ts';

/** Each chart depends on the one before, which numbers the files in the order that `kubectl apply` needs. */
export function switchyardApp(installation: Installation, outdir?: string): App {
  const app = new App({ outdir });
  const charts: Chart[] = [
    new CrdChart(app, 'crds'),
    new FoundationChart(app, 'foundation', installation),
    new RbacChart(app, 'rbac', installation.settings),
    new PeopleRolesChart(app, 'people-roles', installation.settings),
    new AdmissionChart(app, 'admission', installation.settings),
    new WorkloadChart(app, 'workloads', installation),
  ];
  charts.forEach((chart, index) => chart.addDependency(...charts.slice(0, index)));
  return app;
}
