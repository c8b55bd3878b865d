import { notifier } from './notifier.ts';

const { CHAT_WEBHOOK_URL = '', HOST = '127.0.0.1', PORT = '8080' } = process.env;
if (!URL.canParse(CHAT_WEBHOOK_URL)) {
  console.error("Set CHAT_WEBHOOK_URL to your chat's incoming webhook.");
  process.exit(1);
}
const server = notifier(CHAT_WEBHOOK_URL).listen(Number(PORT), HOST, () =>
  console.log(`Listening on ${HOST}:${PORT}`),
);
process.once('SIGTERM', () => server.close());
