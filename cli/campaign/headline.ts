import { between, utc } from '../overview/wording.ts';
import type { CampaignView } from './view.ts';

type Summary = Omit<CampaignView, 'switches'>;

/** When it ended or should end. A campaign that waits for a person has no finish to give. */
export function finishOf({ finishedAt, expectedFinish, asOf }: Summary): string | undefined {
  if (finishedAt) return utc(finishedAt);
  if (!expectedFinish) return undefined;
  const isLate = Date.parse(expectedFinish) <= Date.parse(asOf);
  return `${utc(expectedFinish)}, ${isLate ? 'any moment now' : `in ${between(asOf, expectedFinish)}`}`;
}

export function headlineOf(campaign: Summary): string {
  const { counts, total, targetVersion, obstacle } = campaign;
  const finish = finishOf(campaign);
  const outlook =
    obstacle?.reason ?? (finish && `${campaign.finishedAt ? 'ended' : 'ends'} ${finish}`);
  return [`${counts.upgraded}/${total} on ${targetVersion}`, outlook].filter(Boolean).join('; ');
}
