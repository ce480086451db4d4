import { runStalls } from "./run.ts";

test("blocks the loop", () => new Promise<void>((resolve) => runStalls(() => resolve())));
