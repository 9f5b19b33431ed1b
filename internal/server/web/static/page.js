// Every page works without this. It adds the viewer's own time, copying, and a few guards against slips.
'use strict';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (tag, selector = '', within = document) => /** @type {HTMLElementTagNameMap[Tag][]} */ ([...within.querySelectorAll(tag + selector)]);

const local = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', year: 'numeric', hour: '2-digit', minute: '2-digit', timeZoneName: 'short' });
for (const time of all('time')) {
  time[time.classList.contains('local') ? 'textContent' : 'title'] = local.format(new Date(time.dateTime));
}

// The offset is that of the chosen day, which daylight saving may make differ from today's.
for (const form of all('form', ':has([name=endsAt])')) {
  const [[input], [offset], [zone]] = [all('input', '[name=endsAt]', form), all('input', '[name=offset]', form), all('span', '[data-zone]', form)];
  if (input.defaultValue) {
    const instant = new Date(`${input.defaultValue}Z`);
    input.value = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  }
  zone.textContent = local.resolvedOptions().timeZone;
  form.addEventListener('submit', () => (offset.value = String(-new Date(input.value).getTimezoneOffset() || 0)));
}

for (const form of all('form')) {
  form.addEventListener('submit', (event) => form.dataset.confirm && !confirm(form.dataset.confirm) && event.preventDefault());
  // A filter that is not set stays out of the address.
  form.addEventListener('formdata', ({ formData }) => form.method === 'get' && [...formData].forEach(([name, value]) => value || formData.delete(name)));
  form.addEventListener('input', () => {
    for (const previewed of form.dataset.previews ? all('form', `#${form.dataset.previews}`) : []) {
      all('button', '', previewed).forEach((button) => (button.disabled = true));
      all('p', '[data-stale]', previewed).forEach((note) => (note.hidden = false));
    }
  });
}

for (const command of navigator.clipboard ? all('div', '.command') : []) {
  const text = command.textContent ?? '';
  const button = Object.assign(document.createElement('button'), { type: 'button', className: 'small', textContent: 'Copy' });
  button.addEventListener('click', () => navigator.clipboard.writeText(text).then(() => (button.textContent = 'Copied')));
  command.append(button);
}

/** @param {EventTarget | null} except */
const closeMenus = (except) => all('details', '.menu').forEach((menu) => (menu.open &&= except instanceof Node && menu.contains(except)));
document.addEventListener('click', (event) => closeMenus(event.target));
document.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') {
    document.activeElement?.closest('.menu')?.querySelector('summary')?.focus(); // or the focus would go with the menu
    closeMenus(null);
  } else if (event.key === '/' && !document.activeElement?.matches('input, select')) {
    all('input', '[aria-keyshortcuts]')[0]?.focus();
    event.preventDefault();
  }
});
all('a', '[aria-current=page]').forEach((tab) => tab.parentElement?.scrollTo(tab.offsetLeft - 48, 0));
