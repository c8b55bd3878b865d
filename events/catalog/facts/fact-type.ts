import { z } from 'zod';
import type { Fact } from '../../../shared/facts/outbox.ts';

export interface FactType<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly type: string;
  readonly description: string;
  readonly schema: z.ZodObject<Shape>;
  of(data: z.infer<z.ZodObject<Shape>>): Fact;
}

export function fact<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
): FactType<Shape> {
  const type = `dev.switchyard.${name}.v1`;
  return { type, description, schema: z.object(shape), of: (data) => ({ type, data }) };
}

export const text = z.string();
export const cause = { reason: text, message: text };
