// Wanders through the pages as a person does, in an order that STOA_TEST_SEED chooses.

import fs from "node:fs";

import { expect, open, test } from "../support";
import type { Stoa } from "../support/stoa";
import { PROFILES, Wanderer, titleOf } from "../support/wanderer";

const SEED = Number(process.env.STOA_TEST_SEED ?? 1);
const STEPS = 70;

function furnish(stoa: Stoa, profile: string): void {
  // The ids are the same in each profile, so only the address tells them apart.
  const ids = ["chat_1", "chat_2"];
  stoa.store(profile, Object.fromEntries(ids.map((id) => [id, [titleOf(profile, id), "an otter"]])));
  fs.writeFileSync(stoa.workspace(profile, "notes.txt"), `Notes of ${profile}\n`);
  fs.mkdirSync(stoa.home(profile, "skills/tidy"), { recursive: true });
  fs.writeFileSync(stoa.home(profile, "skills/tidy/SKILL.md"), "---\nname: tidy\ndescription: Tidies up\n---\nTidy.\n");
}

test(`a wanderer always knows where they are, and loses no text (seed ${SEED})`, async ({ page, stoa }) => {
  test.slow();
  for (const profile of PROFILES) furnish(stoa, profile);
  await open(page, `${stoa.url}/p/a`);
  const wanderer = new Wanderer(page, SEED);

  for (let step = 0; step < STEPS; step++) await wanderer.step();
  await wanderer.revisitAllText();

  for (const profile of PROFILES) expect(await stoa.listed(profile)).toHaveLength(2);
});
