import { listenUntil } from '../../shared/runtime/http.ts';
import { runProcess } from '../../shared/runtime/serve.ts';
import { requiredVariable } from '../../shared/runtime/settings.ts';
import { deliveryApp } from './app.ts';
import { SUBSCRIBERS_VARIABLE, type Subscriber } from './definition.ts';
import { recorder } from './recorder.ts';

void runProcess('delivery', (context) => {
  const configured = requiredVariable(process.env, SUBSCRIBERS_VARIABLE);
  const subscribers = new Map(Object.entries(JSON.parse(configured) as Record<string, Subscriber>));
  const app = deliveryApp({ subscribers, record: recorder(context), log: context.log });
  return listenUntil(app, context.stopping);
});
