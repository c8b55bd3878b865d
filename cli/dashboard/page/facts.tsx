import type { JSX } from 'preact';
import { memo } from 'preact/compat';
import { KEPT_FACTS, type Fact } from '../protocol.ts';
import { searchFor } from './filter.ts';
import { NothingFound, Time } from './parts.tsx';
import { linkTo, toCampaign, toSwitch, type Route } from './route.ts';

const MOST_RECENT = 12;
const ALARMING = /\.(failed|blocked|finding|altered|roll(ing|ed)-back)$/;

export function Facts({ facts, route }: { facts: readonly Fact[]; route: Route }): JSX.Element {
  const isFound = searchFor(route.q);
  const shown = facts.filter(({ name, subject, switchId, campaignId, details }) =>
    isFound(name, subject, switchId, campaignId, details),
  );
  return (
    <>
      <div class="heading">
        <h1>
          Facts <small>the latest {KEPT_FACTS}, newest first</small>
        </h1>
      </div>
      {shown.length > 0 && (
        <section class="card">
          <FactList facts={shown} isDetailed />
        </section>
      )}
      {shown.length === 0 &&
        (facts.length > 0 ? (
          <NothingFound things="facts" />
        ) : (
          <p class="empty">Nothing has happened yet.</p>
        ))}
    </>
  );
}

export function RecentFacts({ facts }: { facts: readonly Fact[] }): JSX.Element {
  if (facts.length === 0) return <></>;
  return (
    <section class="card" aria-label="Latest facts">
      <h2>
        Latest facts <a {...linkTo({ view: 'facts' })}>All</a>
      </h2>
      <FactList facts={facts.slice(0, MOST_RECENT)} />
    </section>
  );
}

export function FactList({
  facts,
  isDetailed = false,
}: {
  facts: readonly Fact[];
  isDetailed?: boolean;
}): JSX.Element {
  return (
    <ol class={isDetailed ? 'facts detailed' : 'facts'}>
      {facts.map((fact) => (
        <FactLine key={fact.id} fact={fact} isDetailed={isDetailed} />
      ))}
    </ol>
  );
}

const FactLine = memo(({ fact, isDetailed }: { fact: Fact; isDetailed: boolean }) => {
  const { time, name, subject, switchId, campaignId, details } = fact;
  const link = switchId ? toSwitch(switchId) : campaignId && toCampaign(campaignId);
  const about = (switchId ?? campaignId ?? subject).replace(/.*\//, '');
  return (
    <li title={isDetailed ? undefined : details}>
      <Time at={time} />
      <span class={ALARMING.test(name) ? 'alarming' : undefined}>{name}</span>
      {link ? <a {...link}>{about}</a> : <span>{about}</span>}
      {isDetailed && <small>{details}</small>}
    </li>
  );
});
