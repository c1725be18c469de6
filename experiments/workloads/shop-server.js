// Serves a shop's JSON requests: customers open sessions, fill carts, look at them and pay.
// Character: short requests over a large live heap of sessions that die in middle age. Records each
// request's latency. Size: thousands of open sessions.

const PRODUCTS = 1000;
const priceOf = (product) => 100 + ((product * 37) % 900);

class Shop {
  sessions = new Map();
  revenue = 0;

  #routes = {
    "POST /session": ({ token, customer }) => {
      this.sessions.set(token, { customer, cart: [], history: [] });
      return { greeting: `Welcome, ${customer.name}` };
    },
    "POST /cart": ({ product, quantity }, { cart }) => {
      cart.push({ product, quantity, title: `Product ${product}`, price: priceOf(product) });
      return { lines: cart.length };
    },
    "GET /cart": (_, { customer, cart }) => ({ to: customer.address, cart, total: Shop.total(cart) }),
    "POST /payment": ({ token }, { cart }) => {
      const total = Shop.total(cart);
      this.revenue += total;
      this.sessions.delete(token);
      return { total };
    },
  };

  static total(cart) {
    return cart.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  }

  serve(text) {
    const { route, ...body } = JSON.parse(text);
    const session = this.sessions.get(body.token);
    session?.history.push(route);
    return JSON.stringify({ status: 200, ...this.#routes[route](body, session) });
  }
}

// The customers keep their own accounts, in typed arrays, which give a collector no work.
class Benchmark {
  shop = new Shop();
  seed = 7;
  paid = 0;
  wrongReplies = 0;

  constructor({ size = 20 } = {}) {
    this.customers = size * 1000;
    this.owed = new Float64Array(this.customers);
    this.isOpen = new Uint8Array(this.customers);
    this.times = new Float64Array(2 * Math.ceil(this.customers / 2));
    for (let id = 0; id < this.customers; id++) {
      for (let step = 0; step < 3; step++) this.visit(id, 0, 0);
    }
  }

  nextRequest(id, choice) {
    const token = `session-${id}`;
    if (!this.isOpen[id]) {
      this.isOpen[id] = 1;
      const address = { street: `${id} High Street`, town: `Town ${id % 97}` };
      return { route: "POST /session", token, customer: { name: `Customer ${id}`, address } };
    }
    if (choice < 5) {
      const product = (this.seed >>> 4) % PRODUCTS;
      this.owed[id] += priceOf(product) * (choice + 1);
      return { route: "POST /cart", token, product, quantity: choice + 1 };
    }
    return { route: choice < 8 ? "GET /cart" : "POST /payment", token };
  }

  visit(id, choice, slot) {
    const request = this.nextRequest(id, choice);
    const text = JSON.stringify(request);
    this.times[slot] = performance.now();
    const reply = this.shop.serve(text);
    this.times[slot + 1] = performance.now();
    const isRight = "product" in request || "customer" in request || reply.endsWith(`"total":${this.owed[id]}}`);
    if (!isRight || !reply.startsWith('{"status":200')) this.wrongReplies++;
    if (request.route === "POST /payment") {
      this.paid += this.owed[id];
      this.owed[id] = this.isOpen[id] = 0;
    }
  }

  serveRequest(number) {
    this.seed = (this.seed * 48271) % 2147483647;
    this.visit(this.seed % this.customers, (this.seed >>> 20) % 10, (2 * number) % this.times.length);
  }

  runIteration() {
    for (let number = 0; 2 * number < this.times.length; number++) this.serveRequest(number);
  }

  requestTimes() {
    return this.times;
  }

  validate() {
    if (this.wrongReplies > 0) throw new Error(`${this.wrongReplies} replies are wrong`);
    if (this.shop.revenue !== this.paid) throw new Error(`revenue is ${this.shop.revenue}, not ${this.paid}`);
    this.owed.forEach((owed, id) => {
      const cart = this.shop.sessions.get(`session-${id}`)?.cart ?? [];
      if (Shop.total(cart) !== owed) throw new Error(`the cart of customer ${id} is wrong`);
    });
  }
}
