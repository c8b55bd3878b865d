import { hasStatus } from '../shared/kube/errors.ts';

const UNREACHABLE = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'ETIMEDOUT']);

/** What a person is told when a command fails. Our own errors name their fix; others get one here. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (hasStatus(error, 401))
    return 'The API server refused your credentials. Check the kubeconfig and its context.';
  const { code = '' } = error as NodeJS.ErrnoException;
  if (UNREACHABLE.has(code)) {
    return `Cannot reach the API server (${error.message || code}). Check that it is running, and that the kubeconfig names it.`;
  }
  return error.message;
}
