// Finding things on the page as a person does: by their role and their words.

export const panel = (page, name) => page.getByRole('region', { name, exact: true });
export const figure = (page, name) => page.getByRole('group', { name, exact: true });
export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const follow = (scope, name) => scope.getByRole('link', { name, exact: true }).first().click();

/** Waits until the text shows. A string must be an element's whole text. */
export const see = (scope, text) => scope.getByText(text, { exact: true }).first().waitFor();

export async function submit(page, label, text) {
  const field = page.getByLabel(label, { exact: true });
  await field.fill(text);
  await field.press('Enter');
}

/** Waits until nothing is loading. */
export async function settle(page) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.waitForFunction(() => !document.querySelector('.loading, [aria-busy=true]'));
}
