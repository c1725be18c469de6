for (let i = 0; i < 100000; i++) globalThis.last = [i];
