// A resizable buffer's bytes move as it grows and shrinks, and its views follow them.

const MAXIMUM = { maxByteLength: 1 << 20 };

test("contents stay, and new bytes are zero", () => {
    const buffer = new ArrayBuffer(4, MAXIMUM), bytes = new Uint8Array(buffer);
    for (const length of [5, 40, 41, 30, 60, 300, 200, 301, 70000, 100000, 9, 0, 20, 1 << 20]) {
        const kept = Math.min(bytes.fill(7).length, length);
        buffer.resize(length);
        assertEqual(bytes.lastIndexOf(7), kept - 1);
        assertEqual(bytes.indexOf(0), kept < length ? kept : -1);
    }
});

test("a buffer that moves in the middle of an operation", () => {
    const buffer = new ArrayBuffer(16, MAXIMUM);
    const words = new Int32Array(buffer, 4, 3), view = new DataView(buffer, 8);
    const move = () => buffer.resize(buffer.byteLength > 16 ? 16 : 1 << 19);
    const moving = (value) => ({ valueOf: () => (move(), value) });
    words.fill(moving(3));
    words[0] = moving(9);
    view.setInt32(0, moving(5), true);
    assertEqual(Atomics.add(words, 2, moving(1)), 3);
    assertDeepEqual([...words], [9, 5, 4]);
    words.sort((a, b) => (move(), a - b));
    assertEqual(words.indexOf(9, moving(0)), 2);
    words.copyWithin(0, moving(2));
    words.set([moving(1), moving(2)], 1);
    assertDeepEqual([...words.slice(moving(0))], [9, 1, 2]);
    assertDeepEqual([...words.map((word) => (move(), word))], [9, 1, 2]);
    assertEqual(words.join({ toString: () => (move(), "-") }), "9-1-2");
    assertEqual(new Int32Array(buffer.slice(moving(4), 8))[0], 9);
});

test("a transfer takes the spare room along", () => {
    const buffer = new ArrayBuffer(100, MAXIMUM);
    buffer.resize(150);
    new Uint8Array(buffer).fill(1);
    buffer.resize(120);
    const moved = buffer.transfer();
    moved.resize(140);
    assertEqual(new Uint8Array(moved).lastIndexOf(1), 119);
    assertEqual(moved.transferToFixedLength().maxByteLength, 140);
});
