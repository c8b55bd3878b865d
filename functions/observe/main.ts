import { setFlagsFromString } from 'node:v8';
import { serve } from '../../shared/runtime/serve.ts';
import { observeReconciler } from './reconciler.ts';

// V8 lets a heap grow to four times what is alive. This one holds the fleet, and never scales to zero.
setFlagsFromString('--heap-growing-percent=25');

void serve('observe', observeReconciler);
