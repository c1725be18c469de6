// In the kit, the plug-in decides what is compiled and when, and may compile nothing. So this replaces
// the harness's function that orders each tier to.

function heatWith(f, make, check) {
  for (var round = 0; round < 2 * WARM_UP_CALLS; round++) {
    var result = f.apply(undefined, make(round));
    if (check) check(result);
  }
  return f;
}
