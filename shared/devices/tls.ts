import { createSecureContext, type SecureContext } from 'node:tls';
import type { Endpoint } from './endpoint.ts';
import { DeviceFault } from './fault.ts';

export function secureContextOf({ ca, cert, key }: NonNullable<Endpoint['tls']>): SecureContext {
  if (Boolean(cert) !== Boolean(key)) {
    throw new DeviceFault(
      'TlsMaterialInvalid',
      'The client certificate or its key is missing. Give both, or neither.',
    );
  }
  try {
    return createSecureContext({ ca, cert, key });
  } catch {
    throw new DeviceFault(
      'TlsMaterialInvalid',
      'The client certificate and key cannot be loaded. Give a matching pair in PEM, unencrypted.',
    );
  }
}
