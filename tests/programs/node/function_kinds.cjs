// Blocks beneath each kind of function, and prints V8's own stack there as JSON, innermost first.
Error.stackTraceLimit = 100;
Error.prepareStackTrace = (error, callSites) =>
  callSites
    .filter((site) => site.getFileName() === __filename)
    .map((site) => ({ function: site.getFunctionName(), line: site.getLineNumber() }));

const cell = new Int32Array(new SharedArrayBuffer(4));
let counter = 0;

function block() {
  counter++;
  const stack = (Atomics.wait(cell, 0, 0, 60), new Error().stack);
  console.log(JSON.stringify(stack));
}

function withCapturedLocals(first, second) {
  const third = first + second;
  const sum = () => first + second + third;
  block();
  return sum;
}

const arrow = (value = counter) => {
  counter += value;
  withCapturedLocals(1, 2);
  counter++;
};

function withHandler() {
  try {
    counter++;
    arrow();
    counter++;
  } finally {
    counter--;
  }
}

function* generator() {
  yield counter++;
  withHandler();
  yield counter++;
}

class Account {
  constructor() {
    this.values = [];
    this.values = Array.from(generator());
    this.isOpen = true;
  }

  static open() {
    counter++;
    return new Account();
  }
}

const service = {
  method() {
    counter++;
    [0].forEach(() => {
      counter++;
      Account.open();
      counter++;
    });
  },
};

async function asynchronous() {
  await null;
  counter++;
  service.method();
  counter++;
}

setImmediate(() => setTimeout(asynchronous, 30)); // after the first poll
