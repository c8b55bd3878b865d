import { hasStatus } from '../shared/kube/errors.ts';
import { printable } from './terminal/printable.ts';

const UNREACHABLE =
  /^(ECONNREFUSED|ECONNRESET|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|EPROTO)$/;
const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;

/** What a person is told when a command fails. Our own errors name their fix; others get one here. */
export function describeFailure(error: unknown): string {
  // Some of our errors are lists, so their lines stay.
  return explain(error).split('\n').map(printable).join('\n');
}

function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (hasStatus(error, 401))
    return 'The API server refused your credentials. Check the kubeconfig and its context.';
  const code = String((error as { code?: string | number }).code ?? '');
  const isTimeout = error.cause instanceof Error && error.cause.name === 'TimeoutError';
  if (UNREACHABLE.test(code) || isTimeout) {
    const cause = isTimeout ? 'no answer in time' : error.message.trim() || code;
    return `Cannot reach the API server (${cause}). Check that it is running, and that the kubeconfig names it.`;
  }
  if (UNTRUSTED.test(code))
    return `The API server's certificate is not trusted (${error.message}). Check the kubeconfig's authority.`;
  return error.message;
}
