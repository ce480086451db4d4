// Decodes the tables that reports/html/packed_table.c encodes.

/**
 * @template Item
 * @param {PackedTable} packed
 * @param {number} columnCount
 * @param {(row: Float64Array, index: number) => Item} create which must not retain `row`
 */
export function unpack(packed, columnCount, create) {
  const bytes = atob(packed);
  const row = new Float64Array(columnCount);
  const items = [];
  for (let offset = 0; offset < bytes.length;) {
    for (let column = 0; column < columnCount; column++) {
      // Bitwise operators would truncate a timestamp to 32 bits.
      const isNegative = bytes.charCodeAt(offset) & 1;
      let magnitude = (bytes.charCodeAt(offset) & 0x7f) >> 1;
      for (let unit = 64; bytes.charCodeAt(offset++) & 0x80; unit *= 128)
        magnitude += (bytes.charCodeAt(offset) & 0x7f) * unit;
      row[column] += isNegative ? -magnitude - 1 : magnitude;
    }
    items.push(create(row, items.length));
  }
  return items;
}
