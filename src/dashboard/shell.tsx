// The frame around every view: where you are, and who you are.
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { hrefOf, useAddress, type Address } from './address.ts';
import { DataAge } from './parts/data-age.tsx';
import { Brand, Icon } from './parts/icons.tsx';
import { Page } from './parts/layout.tsx';
import { Empty } from './parts/states.tsx';
import { Text } from './parts/text.tsx';
import { SEARCH_PATH, SearchBox, SearchResults } from './search/search.tsx';
import { SECTIONS } from './sections.ts';
import { AUTH_MODE, BERTH_URL, useSession } from './session.ts';

export function Shell({ onSignOut }: { onSignOut: (() => void) | undefined }): VNode {
  const { may } = useSession();
  const address = useAddress();
  const place = hrefOf(address.section, {}, address.item);
  const main = useRef<HTMLElement>(null);
  const shownPlace = useRef(place);
  useEffect(() => {
    // A new view starts at its top, for the eye and for the keyboard.
    if (shownPlace.current === place) return;
    shownPlace.current = place;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  return (
    <div class="shell">
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <header class="sidebar">
        <Brand />
        <SearchBox text={address.section === SEARCH_PATH ? address.params.text : undefined} />
        <nav aria-label="Views">
          {SECTIONS.filter(({ rule }) => may(rule)).map(({ path, title, icon }) => (
            <a key={path} href={hrefOf(path)} aria-current={path === address.section ? 'page' : undefined}>
              <Icon name={icon} />
              {title}
            </a>
          ))}
        </nav>
        <Account onSignOut={onSignOut} />
      </header>
      <main ref={main} tabIndex={-1}>
        <DataAge />
        <CurrentView key={place} {...address} />
      </main>
    </div>
  );
}

function CurrentView({ section, item, params }: Address): VNode {
  const { may } = useSession();
  if (section === SEARCH_PATH) return <SearchResults params={params} />;
  const found = SECTIONS.find(({ path }) => path === section);
  if (found && may(found.rule)) {
    const { View, ItemView } = found;
    return item && ItemView ? <ItemView id={item} /> : <View params={params} />;
  }
  return (
    <Page title={found?.title ?? 'Not found'}>
      <div class="panel">
        {found ? (
          <Empty title="Your token may not open this view">
            It needs the access rule <code>{found.rule}</code>.
          </Empty>
        ) : (
          <Empty title="There is no such view">Choose one from the menu.</Empty>
        )}
      </div>
    </Page>
  );
}

function Account({ onSignOut }: { onSignOut: (() => void) | undefined }): VNode {
  const { user_id: user, roles } = useSession().identity;
  return (
    <div class="account">
      <a href={`${BERTH_URL}docs`}>API reference</a>
      <div>
        <b>
          <Text>{user}</Text>
        </b>
        <small>{AUTH_MODE === 'noauth2' ? 'Trial, no sign-in' : roles.join(', ') || 'No roles'}</small>
      </div>
      {onSignOut && <button onClick={onSignOut}>Sign out</button>}
    </div>
  );
}
