// Tests that a long list is continued by its cursor.
import { button, expect, link, test } from "./portal";

test("Show more asks only for the rows after those that are shown", async ({ page, visit }) => {
  // Repeat one real row 130 times, so that other tests do not meet 130 pages. The cursor is the number of the next row.
  const cursors: (string | null)[] = [];
  await page.route(/\/views\/pages\?/, async (route) => {
    const url = new URL(route.request().url());
    const cursor = url.searchParams.get("from_cursor");
    const first = Number(cursor);
    const end = Math.min(first + Number(url.searchParams.get("limit")), 130);
    cursors.push(cursor);
    url.searchParams.delete("from_cursor");
    const real = (await (await route.fetch({ url: url.href })).json()) as { rows: object[] };
    const rows = Array.from({ length: end - first }, (_, n) => ({
      ...real.rows[0],
      ref: `mcp:knowledge_page:guide-${first + n}`,
      title: `Guide ${first + n}`,
    }));
    await route.fulfill({ json: { rows, next_offset: null, next_cursor: end < 130 ? String(end) : null } });
  });

  await visit("keeper", "/pages");
  const guides = page.getByRole("link", { name: /^Guide \d+/ });
  await expect(guides).toHaveCount(100);
  await button(page, "Show more").click();
  await expect(guides).toHaveCount(130);
  await expect(link(page, "Guide 129")).toBeVisible();
  await expect(button(page, "Show more")).toBeHidden();
  expect(cursors).toEqual([null, "100"]);
});
