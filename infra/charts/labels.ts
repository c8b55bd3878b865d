import type { Labels } from '../../shared/kube/objects.ts';
import { LABEL } from '../../shared/resources/names.ts';
import type { Settings } from '../../shared/runtime/settings.ts';

export function commonLabels({ name }: Settings): Labels {
  return { [LABEL.partOf]: 'switchyard', [LABEL.instance]: name };
}

export function podLabels(settings: Settings, app: string): Labels {
  return { ...commonLabels(settings), [LABEL.appName]: app };
}
