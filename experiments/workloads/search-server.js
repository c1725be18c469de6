// Answers two-word queries from an inverted index, asynchronously, while documents are replaced.
// Character: requests of very different lengths, whose garbage dies at once, over a large index of
// Maps and Sets that changes slowly. Records each request's latency. Size: thousands of documents.

const VOCABULARY = 2000;
const WORDS_PER_DOCUMENT = 24;
const RESULTS = 5;

const byRank = (a, b) => b.score - a.score || a.id - b.id;
const occurrences = (words, wanted) => words.filter((word) => word === wanted).length;

class Index {
  documents = new Map(); // Their words, by id.
  postings = new Map(); // For each word, how often it is in each document.

  put(id, text) {
    for (const word of this.documents.get(id) ?? []) this.postings.get(word).delete(id);
    const words = text.split(" ");
    this.documents.set(id, words);
    for (const word of words) {
      if (!this.postings.has(word)) this.postings.set(word, new Map());
      const counts = this.postings.get(word);
      counts.set(id, (counts.get(id) ?? 0) + 1);
    }
  }

  async lookUp(word) {
    return this.postings.get(word) ?? new Map();
  }

  async search(query) {
    const lists = await Promise.all(query.split(" ").map((word) => this.lookUp(word)));
    const [shortest, other] = lists.sort((a, b) => a.size - b.size);
    const hits = [];
    for (const [id, count] of shortest) {
      if (other.has(id)) hits.push({ id, score: count * other.get(id) });
    }
    return this.present(hits);
  }

  // The same answer without the index.
  scan(query) {
    const [first, second] = query.split(" ");
    const hits = Array.from(this.documents, ([id, words]) => {
      return { id, score: occurrences(words, first) * occurrences(words, second) };
    });
    return this.present(hits.filter(({ score }) => score > 0));
  }

  present(hits) {
    const best = hits.sort(byRank).slice(0, RESULTS);
    const lines = best.map(({ id, score }) => `${id} (${score}): ${this.documents.get(id).slice(0, 6).join(" ")}`);
    return [`${hits.length} found`, ...lines].join("\n");
  }
}

class Benchmark {
  index = new Index();
  seed = 11;
  lastAnswers = new Map(); // Since the index last changed.

  constructor({ size = 10 } = {}) {
    this.documentCount = size * 1000;
    this.times = new Float64Array(2 * size * 200);
    for (let id = 0; id < this.documentCount; id++) this.index.put(id, this.phrase(WORDS_PER_DOCUMENT));
  }

  // A few words are common and most are rare.
  phrase(length) {
    return Array.from({ length }, () => {
      this.seed = (this.seed * 16807) % 2147483647;
      const uniform = this.seed / 2147483647;
      return `w${Math.floor(uniform * uniform * VOCABULARY).toString(36)}`;
    }).join(" ");
  }

  async serveRequest(number) {
    const isUpdate = number % 10 === 0;
    const text = this.phrase(isUpdate ? WORDS_PER_DOCUMENT : 2);
    const slot = (2 * number) % this.times.length;
    if (isUpdate) this.lastAnswers.clear();
    this.times[slot] = performance.now();
    if (isUpdate) this.index.put(this.seed % this.documentCount, text);
    else this.lastAnswers.set(text, await this.index.search(text));
    this.times[slot + 1] = performance.now();
  }

  async runIteration() {
    for (let number = 0; 2 * number < this.times.length; number++) await this.serveRequest(number);
  }

  requestTimes() {
    return this.times;
  }

  async validate() {
    this.lastAnswers.set("w0 w1", await this.index.search("w0 w1"));
    for (const [query, answer] of this.lastAnswers) {
      if (answer !== this.index.scan(query)) throw new Error(`the answer to "${query}" is wrong`);
    }
  }
}
