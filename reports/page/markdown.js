// A finding as Markdown, for an issue or a chat. Names from the traced program are escaped.

/** @param {string} text */
function escapeMarkdown(text) {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\\`*[\]<>&~|]|\b_+|_+\b/g, (marks) => marks.replace(/./g, "\\$&"));
}

/** @param {string[]} lines */
function formatCodeBlock(lines) {
  const text = lines.join("\n");
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** @param {Finding} finding @param {Summary} summary */
export function formatFindingMarkdown(
  { cause, duration, kind, description, stack, facts, delayed, advice },
  summary,
) {
  const frames = stack.items
    .filter(({ role }) => role !== "runtime")
    .flatMap(({ name, location, text }) => [
      `${name}  ${location}`,
      ...(text ? [`    ${text}`] : []),
    ]);
  const points = [...delayed.items.map((text) => ["Delayed", text]), ...facts, ["Try", advice]];
  const blocks = [
    `### ${escapeMarkdown(`${cause}: ${duration}`)}`,
    escapeMarkdown(`${kind}: ${description}`),
    frames.length ? formatCodeBlock(frames) : "",
    points.map(([label, text]) => `- **${label}:** ${escapeMarkdown(text)}`).join("\n"),
    escapeMarkdown(
      [delayed.note ?? "", `From loopscope. ${summary.headline}`, ...summary.caveats].join(" "),
    ).trim(),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/**
 * Falls back to execCommand(), because navigator.clipboard is missing over plain HTTP.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const handleCopy = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", handleCopy, { once: true });
    return document.execCommand("copy");
  }
}
