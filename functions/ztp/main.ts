import { listenUntil } from '../../shared/runtime/http.ts';
import { runProcess } from '../../shared/runtime/serve.ts';
import { provisioningApp } from './routes.ts';

void runProcess('ztp', (context) => listenUntil(provisioningApp(context), context.stopping));
