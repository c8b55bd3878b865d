import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from '../../infra/local/processes/free-port.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { Silences } from './silences.ts';

const POLL = { id: 'uid-7-due-1798212812280-3' };

async function silent() {
  const address = { host: '127.0.0.1', port: await freePort() };
  const silences = new Silences();
  silences.note({ metadata: { uid: 'uid', resourceVersion: '7' } } as Upgrade, address);
  return { silences, address };
}

test('a poll needs no look until the port takes a connection', async () => {
  const { silences, address } = await silent();
  expect(await silences.answers(POLL)).toBe(true);
  const server = createServer().listen(address);
  await once(server, 'listening');
  expect(await silences.answers(POLL).finally(() => server.close())).toBe(false);
});

test.each(['uid-8-due-1798212812280-3', 'uid-7-updated', 'other-7-due-1798212812280-3'])(
  'the event %s gets a whole look',
  async (id) => {
    expect(await (await silent()).silences.answers({ id })).toBe(false);
  },
);
