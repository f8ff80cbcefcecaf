// The plain host, which loads files without a runner.
import { serve } from '../../../../../probes/shared/serve.ts';
import { answerCalls } from './host/calls.ts';
import { openModules } from './run/modules.ts';

void serve(answerCalls(openModules));
