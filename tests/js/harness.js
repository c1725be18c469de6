// The assertions of the JavaScript tests; every test file runs after this one. A failure throws.
// It keeps to ES5 and a few builtins, so that a fault elsewhere in the engine does not fail every test.

function describeValue(value, depth) {
  if (typeof value === "string") return '"' + value + '"';
  if (typeof value === "bigint") return value + "n";
  if (typeof value === "function") return "function " + value.name;
  if (value === 0 && 1 / value < 0) return "-0";
  if (typeof value !== "object" || value === null) return String(value);
  if (depth > 3) return "...";
  var isArray = Array.isArray(value), keys = Object.keys(value), text = "";
  for (var i = 0; i < keys.length; i++) {
    var label = isArray && keys[i] === "" + i ? "" : keys[i] + ": ";
    text += (i ? ", " : "") + label + describeValue(value[keys[i]], (depth || 0) + 1);
  }
  return isArray ? "[" + text + "]" : "{" + text + "}";
}

function failAssertion(problem, message) {
  throw new Error(message === undefined ? problem : message + ": " + problem);
}

// Object.is: NaN equals itself, and 0 differs from -0.
function isSameValue(a, b) {
  return a === b ? a !== 0 || 1 / a === 1 / b : a !== a && b !== b;
}

// Objects are equal if their array lengths and their enumerable own properties, in order, are.
function isDeepEqual(a, b) {
  if (isSameValue(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) !== Array.isArray(b) || (Array.isArray(a) && a.length !== b.length)) return false;
  var keys = Object.keys(a), otherKeys = Object.keys(b);
  if (keys.length !== otherKeys.length) return false;
  for (var i = 0; i < keys.length; i++) {
    if (keys[i] !== otherKeys[i] || !isDeepEqual(a[keys[i]], b[keys[i]])) return false;
  }
  return true;
}

function assert(condition, message) {
  if (!condition) failAssertion("assertion failed", message);
}

function assertEqual(actual, expected, message) {
  if (!isSameValue(actual, expected)) {
    failAssertion("expected " + describeValue(expected) + " but got " + describeValue(actual), message);
  }
}

function assertDeepEqual(actual, expected, message) {
  if (!isDeepEqual(actual, expected)) assertEqual(actual, expected, message);
}

// `type` and `text` are optional; `text` is a part of the message or a RegExp. Returns what was thrown.
function assertThrows(action, type, text) {
  try {
    action();
  } catch (error) {
    if (type && !(error instanceof type)) failAssertion("expected a " + type.name + " but got " + error);
    if (text && !(typeof text === "string" ? error.message.indexOf(text) >= 0 : text.test(error.message))) {
      failAssertion("expected the message " + text + " but got " + error.message);
    }
    return error;
  }
  failAssertion("expected " + (type ? "a " + type.name : "an exception") + " from " + action);
}

// Runs `body` now and prints "ok NAME" once it has finished, or once the promise it returns has.
function test(name, body) {
  function finish() {
    print("ok " + name);
  }
  var result;
  try {
    result = body();
  } catch (error) {
    print("FAILED " + name);
    throw error;
  }
  if (!result || typeof result.then !== "function") return finish();
  var watchdog = setTimeout(function () {
    failAssertion("its promise never settled", name);
  }, 20000);
  result.then(function () {
    clearTimeout(watchdog);
    finish();
  });
}

// Tests of the compilers. These need --allow-natives-syntax, and fail unless the function runs in
// each tier that the configuration has.

var WARM_UP_CALLS = 14, MOST_OPTIMIZATIONS = 8;
var STATUS_OPTIMIZED = 1 << 3, STATUS_NO_OPTIMIZER = 1 << 12, STATUS_BASELINE = 1 << 14;
var nativesByName = {};

function callNative(name, f) {
  var call = nativesByName[name] || Function("f", "return %" + name + "(f)");
  return (nativesByName[name] = call)(f);
}

function hasStatus(f, bits) {
  return (callNative("GetOptimizationStatus", f) & bits) !== 0;
}

// `action` must give `f` optimized code, if it has none. A call or a loop that does so enters it.
function assertOptimizes(f, action) {
  var before = callNative("GetOptimizationCount", f), wasOptimized = hasStatus(f, STATUS_OPTIMIZED);
  action();
  assert(wasOptimized || hasStatus(f, STATUS_NO_OPTIMIZER) || callNative("GetOptimizationCount", f) > before,
         describeValue(f) + " ran in optimized code");
}

// Calls `f` with the arguments that `make` gives for each round, and hands each result to `check`, if
// there is one. It ends with `f` in the highest tier, unless --deopt-stress keeps throwing it out.
function heatWith(f, make, check) {
  var round = 0;
  function call() {
    var result = f.apply(undefined, make(round++));
    if (check) check(result);
  }
  // Otherwise an inlined copy of `f` could run in its place.
  callNative("NeverOptimizeFunction", call);
  while (round < WARM_UP_CALLS) call();
  callNative("CompileBaseline", f);
  assert(!callNative("IsSparkplugEnabled") || hasStatus(f, STATUS_BASELINE | STATUS_OPTIMIZED),
         describeValue(f) + " has baseline code");
  call();
  for (var attempt = 0; attempt < MOST_OPTIMIZATIONS; attempt++) {
    callNative("OptimizeFunctionOnNextCall", f);
    assertOptimizes(f, call);
    if (hasStatus(f, STATUS_OPTIMIZED | STATUS_NO_OPTIMIZER)) break;
  }
  return f;
}

// heat(f, ...arguments)
function heat(f) {
  var values = Array.prototype.slice.call(arguments, 1);
  return heatWith(f, function () { return values; });
}

// `f` is given the number of the round.
function assertInEachTier(f, expected) {
  heatWith(f, function (round) { return [round]; }, function (result) { assertDeepEqual(result, expected); });
}
