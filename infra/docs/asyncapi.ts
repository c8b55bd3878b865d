import { z } from 'zod';
import { eventTypesOf, type PublishedType } from '../../events/bridge/event-types.ts';
import { attributesSchema, factAttributesSchema } from '../../events/catalog/envelope.ts';
import { FUNCTIONS } from '../../functions/index.ts';
import { activeIn } from '../../shared/runtime/modules.ts';
import type { Settings } from '../../shared/runtime/settings.ts';

const CHANNEL = '#/channels/broker';

/** AsyncAPI's schemas extend draft 7. A later release may add fields, so none is closed. */
function schemaOf(schema: z.ZodType): object {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    // The format says the same as zod's long pattern, and its bounds on integers say nothing.
    override({ jsonSchema }) {
      if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return rest;
}

/** In the binary mode of the HTTP binding, each attribute is a `ce-` header. */
function headersOf({ shape }: z.ZodObject): object {
  const headers = Object.entries(shape).map(([name, schema]) => [`ce-${name}`, schema] as const);
  return { headers: schemaOf(z.object(Object.fromEntries(headers))) };
}

function messageOf({ class: kind, type, description, data }: PublishedType): object {
  return {
    name: type,
    summary: description,
    traits: [{ $ref: `#/components/messageTraits/${kind}` }],
    headers: {
      type: 'object',
      properties: { 'ce-type': { const: type } },
    },
    payload: kind === 'hint' ? { $ref: '#/components/schemas/hint' } : schemaOf(data),
  };
}

/** The events of an installation: what the bridge sends, and what each function receives. */
export function asyncApiDocument(settings: Settings, version: string): object {
  const types = eventTypesOf(settings);
  const operation = (action: string, summary: string, messages: PublishedType[]): object => ({
    action,
    summary,
    channel: { $ref: CHANNEL },
    messages: messages.map(({ type }) => ({ $ref: `${CHANNEL}/messages/${type}` })),
  });
  const receivers = activeIn(settings, FUNCTIONS).flatMap((definition) => {
    const prefixes = definition.subscriptions(settings).map(({ typePrefix }) => typePrefix);
    const received = types.filter(({ type }) => prefixes.some((each) => type.startsWith(each)));
    return received.length > 0
      ? [[definition.name, operation('receive', definition.summary, received)] as const]
      : [];
  });
  const hint = types.find((each) => each.class === 'hint');

  return {
    asyncapi: '3.0.0',
    id: 'urn:dev:switchyard',
    info: {
      title: 'Switchyard',
      version,
      description: 'CloudEvents 1.0 over HTTP, in binary mode. Written by `npm run docs`.',
    },
    defaultContentType: 'application/json',
    servers: {
      ingress: { host: 'broker-ingress.knative-eventing.svc.cluster.local', protocol: 'http' },
    },
    channels: {
      broker: {
        address: `/${settings.systemNamespace}/${settings.name}`,
        description: 'The Knative Broker. A Trigger delivers from it.',
        messages: Object.fromEntries(types.map((each) => [each.type, messageOf(each)])),
      },
    },
    operations: {
      bridge: operation('send', 'Publishes facts and hints.', types),
      ...Object.fromEntries(receivers),
    },
    components: {
      schemas: { hint: hint && schemaOf(hint.data) },
      messageTraits: { fact: headersOf(factAttributesSchema), hint: headersOf(attributesSchema) },
    },
  };
}
