/** Condition reasons, separated by spaces, and what a person does about them, in Markdown. */
export type Remedy = readonly [reasons: string, fix: string];

/** A section of the troubleshooting page. */
export interface RemedyGroup {
  readonly title: string;
  readonly intro: string;
  readonly remedies: readonly Remedy[];
}
