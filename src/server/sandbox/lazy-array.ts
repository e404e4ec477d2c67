/**
 * Runs inside QuickJS. Makes an array that is filled as it is read, and cannot otherwise be told from a full one.
 * `fill(array, all)` appends some more items, or all the rest, and says whether those were the last.
 *
 * Reading by index fills as far as that index. Anything else needs the length or changes the array, and fills all of
 * it; the proxy then has no traps left. JavaScript's own methods all read the length first, so those that can stop
 * early have stand-ins until then.
 */
export const LAZY_ARRAY = `(() => {
  const { Proxy, Reflect: { apply }, Symbol: { iterator: ITERATOR } } = globalThis;
  // A method that the script has replaced is left alone.
  const { find, findIndex, some, every, keys, values, entries, at, slice } = Array.prototype;
  const originals = { find, findIndex, some, every, keys, values, entries, at, slice, [ITERATOR]: values };
  const TRAPS = ['has', 'set', 'defineProperty', 'deleteProperty', 'ownKeys', 'getOwnPropertyDescriptor', 'preventExtensions'];
  const forward = TRAPS.map((name) => Reflect[name]);
  const isIndex = (value) => typeof value === 'number' && value >= 0;

  return (fill) => {
    const array = [];
    if (fill(array, false)) return array;
    const traps = { __proto__: null };
    const proxy = new Proxy(array, traps);
    let isFull = false;
    let filled = array.length;

    const reaches = (index) => {
      while (index >= filled && !isFull) {
        isFull = fill(array, index === Infinity);
        filled = array.length;
        if (isFull) for (const name in traps) delete traps[name];
      }
      return index < filled;
    };

    // Goes on until the test gives the wanted answer. The script's own test may change the array meanwhile.
    const search = (wanted, skipsHoles, result) => (native, test, self) => {
      if (typeof test !== 'function') return apply(native, proxy, [test]);
      for (let index = 0; reaches(index); index++) {
        if (skipsHoles && !(index in array)) continue;
        const item = array[index];
        if (!!apply(test, self, [item, index, proxy]) === wanted) return result(index, item);
      }
      return result(-1);
    };
    const iterate = (native) => {
      const iterator = apply(native, array, []);
      const { next } = iterator;
      let index = 0;
      iterator.next = () => (reaches(index++), apply(next, iterator, []));
      return iterator;
    };
    const standIns = {
      __proto__: null,
      find: search(true, false, (index, item) => item),
      findIndex: search(true, false, (index) => index),
      some: search(true, true, (index) => index >= 0),
      every: search(false, true, (index) => index < 0),
      keys: iterate,
      values: iterate,
      entries: iterate,
      [ITERATOR]: iterate,
      at: (native, index) => (reaches(isIndex(index) ? index : Infinity), apply(native, array, [index])),
      slice(native, start = 0, end) {
        reaches(isIndex(start) && isIndex(end) ? end - 1 : Infinity);
        return apply(native, array, [start, end]);
      },
    };

    traps.get = (_, key) => {
      if (key === 'length') reaches(Infinity);
      else if (typeof key === 'string' && +key >= 0) reaches(+key);
      const value = array[key];
      if (!(key in standIns) || value !== originals[key]) return value;
      return function (...given) {
        return this === proxy && !isFull ? standIns[key](value, given[0], given[1]) : apply(value, this, given);
      };
    };
    for (let index = 0; index < TRAPS.length; index++) {
      traps[TRAPS[index]] = (...given) => (reaches(Infinity), apply(forward[index], undefined, given));
    }
    return proxy;
  };
})()`;
