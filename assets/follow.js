// Keeps a page of the console current while something on it is under way. The pages work without it.
const FOCUSABLE = 'a, button, summary, input, select, textarea, [tabindex]';

const followed = document.querySelector('[data-follow]');
let lastSeen = followed.innerHTML;

/** Nothing changes under a confirmation, under a selection, or under text that has been typed. */
function isInUse() {
  const isEdited = [...followed.querySelectorAll('input, textarea')].some((each) => each.value !== each.defaultValue);
  return isEdited || !getSelection().isCollapsed || followed.querySelector(':popover-open') !== null;
}

function replaceWith(fresh) {
  lastSeen = fresh.innerHTML;
  const focused = [...followed.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  for (const { id, open } of followed.querySelectorAll('details[id]')) {
    fresh.querySelector(`#${CSS.escape(id)}`)?.toggleAttribute('open', open);
  }
  followed.replaceChildren(...fresh.childNodes);
  followed.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

async function look() {
  const response = await fetch(followed.dataset.source);
  if (response.status === 401) delete followed.dataset.follow;
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').querySelector('[data-source]');
  if (isInUse()) return;
  if (fresh.innerHTML !== lastSeen) replaceWith(fresh);
  if (fresh.dataset.follow !== '1') document.querySelector('[data-under-way]')?.remove();
  followed.dataset.follow = fresh.dataset.follow ?? '';
}

while (followed.dataset.follow) {
  await new Promise((resolve) => setTimeout(resolve, followed.dataset.follow * 1000));
  if (!document.hidden) await look().catch(() => {});
}
