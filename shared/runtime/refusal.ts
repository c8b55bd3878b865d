/** An HTTP answer, thrown. Its message must stay short: Knative may put it in a dead letter. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
