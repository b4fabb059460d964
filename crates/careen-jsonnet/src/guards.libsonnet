// What instrumented code imports: guards for the operators, and a `std` whose functions are guarded too.
//
// A guard gives the budget a say after anything that allocates, and before anything that can make far more than
// it is given. A few also give go-jsonnet's result where the evaluator's own would differ.

local isArray = std.isArray, isNumber = std.isNumber, isObject = std.isObject, isString = std.isString;
local length = std.length;

// Each gives true, or stops the program.
local spend = std.native('spend'), admitString = std.native('admitString'), admitArray = std.native('admitArray');

local step(value) = assert spend(1); value;
local size(value) = if isString(value) || isArray(value) then length(value) else 0;
local number(value) = if isNumber(value) then value else 0;

// A value that has just been made.
local made(value) =
  assert if isString(value) then admitString(length(value)) else admitArray(if isArray(value) then length(value) else 0);
  value;

// A string or an array that is about to be copied into a larger one, or gone through.
local piece(value) =
  assert spend(1 + if isString(value) then length(value) / 64 else if isArray(value) then length(value) else 0);
  value;
local pieces(array) = if isArray(array) then std.map(piece, array) else array;

// A string that is about to become an array.
local characters(value) = assert admitArray(size(value)); value;
local items(value) = if isString(value) then std.stringChars(characters(value)) else value;

// A lazy copy that spends steps as it is walked. Shared parts can make a small value stand for a huge one, and
// the evaluator never calls back while it walks what it has evaluated before.
local view(ofNumber) =
  local
    copy(value) =
      if isString(value) then (assert length(value) < 64 || spend(length(value) / 64); value)
      else if isObject(value) then (assert spend(8 + length(value)); std.mapWithKey(copyField, value))
      else if isArray(value) then (assert spend(8 + length(value)); std.map(copy, value))
      else if isNumber(value) then ofNumber(value)
      else value,
    copyField(name, value) = assert length(name) < 64 || spend(length(name) / 64); copy(value);
  copy;
local watched = view(function(value) value);
local watchedKey(keyF) = function(item) step(watched(keyF(item)));
local watchedArrays(value) = if isArray(value) then std.map(watchedArrays, piece(value)) else value;
local watchedObjects(value) =
  if isObject(value) then (assert spend(8 + length(value)); std.mapWithKey(function(_, field) watchedObjects(field), value))
  else value;

// go-jsonnet writes 0.1 as 0.10000000000000001. To have the evaluator's printers do so, such a number becomes
// a string between two marks, and those are cut out of the text together with its quotes.
local digits = std.native('digits'), mark = '\uFDD0';
local marked = view(function(n) if std.floor(n) == n && -1e15 < n && n < 1e15 then n else mark + digits(n) + mark);
local unmarked(text) =
  made(std.strReplace(std.strReplace(std.strReplace(text, '"' + mark, ''), mark + '"', ''), mark, ''));
local text(value) =
  if isString(value) then value
  else if isNumber(value) then digits(value)
  else unmarked(std.toString(marked(value)));

local add(left, right) =
  if isString(left) then made(left + text(right))
  else if isString(right) then made(text(left) + right)
  else if isNumber(left) then left + right
  else made(left + right);

// go-jsonnet rounds a half away from zero.
local round(n) = if n < 0 then -round(-n) else std.floor(n) + (if n - std.floor(n) < 0.5 then 0 else 1);
local roundTo(decimals, n) =
  local scale = std.pow(10, decimals);
  if !isNumber(n) || decimals > 15 || std.abs(n) >= 1e15 / scale then n
  else std.sign(n) * std.floor(std.abs(n) * scale + 0.5) / scale;

local format(str, vals) =
  local read = std.native('readFormat')(str), codes = read[1];
  local values =
    if isArray(vals) then vals
    else if !isObject(vals) then [vals]
    else [if code[0] == null then error 'a format that is given an object needs keys' else vals[code[0]] for code in codes];
  local prepared(index, value) =
    local letter = if index < length(codes) then codes[index][1];
    if letter == 's' then piece(text(value))
    else if letter == 'f' then roundTo(if codes[index][2] == null then values[index - 1] else codes[index][2], value)
    else if letter == '*' then (assert spend(number(value) / 64); value)
    else value;
  made(std.format(if isString(str) then read[0] else str, std.mapWithIndex(prepared, values)));
local modulo(left, right) = if isString(left) then format(left, right) else left % right;

local identity(x) = x;
local noItems() = error 'expected an array with at least one item';
local searched(str, other) = assert spend(1 + size(str) * size(other) / 4096); str;

// The functions that are not here take constant time, or are written in terms of these.
local guardedStd = std {
  id:: identity,
  native(x):: null,
  trace(str, rest):: assert isString(str) : 'std.trace takes a string'; rest,
  length(x):: step(length(x)),
  mod(a, b):: modulo(a, b),
  format(str, vals):: format(str, vals),
  toString(a):: text(a),
  round(x):: round(x),

  // Only the parameter's name differs.
  exp(x):: std.exp(x),
  log(x):: std.log(x),
  exponent(x):: std.exponent(x),
  mantissa(x):: std.mantissa(x),

  // Comparing
  equals(x, y):: watched(x) == y,
  primitiveEquals(x, y):: step(std.primitiveEquals(x, y)),
  xor(x, y):: !x != !y,
  xnor(x, y):: !x == !y,
  assertEqual(a, b):: watched(a) == b || error 'assertion failed: ' + text(a) + ' != ' + text(b),
  __compare(v1, v2):: std.__compare(watched(v1), v2),
  __compare_array(arr1, arr2):: std.__compare_array(watched(arr1), arr2),
  member(arr, x):: std.member(watched(arr), x),
  contains(arr, elem):: std.contains(watched(arr), elem),
  count(arr, x):: std.count(watched(arr), x),
  find(value, arr):: std.find(value, watched(arr)),
  remove(arr, elem):: local found = std.find(elem, watched(arr)); if found == [] then arr else std.removeAt(arr, found[0]),
  sort(arr, keyF=identity):: std.sort(arr, watchedKey(keyF)),
  uniq(arr, keyF=identity):: std.uniq(arr, watchedKey(keyF)),
  set(arr, keyF=identity):: std.set(arr, watchedKey(keyF)),
  setMember(x, arr, keyF=identity):: std.setMember(x, arr, watchedKey(keyF)),
  setInter(a, b, keyF=identity):: std.setInter(a, b, watchedKey(keyF)),
  setUnion(a, b, keyF=identity):: made(std.setUnion(a, b, watchedKey(keyF))),
  setDiff(a, b, keyF=identity):: made(std.setDiff(a, b, watchedKey(keyF))),
  minArray(arr, keyF=identity, onEmpty=noItems()):: std.minArray(arr, watchedKey(keyF), onEmpty),
  maxArray(arr, keyF=identity, onEmpty=noItems()):: std.maxArray(arr, watchedKey(keyF), onEmpty),

  // Arrays
  range(from, to):: assert admitArray(number(to) - number(from) + 1); piece(std.range(from, to)),
  makeArray(sz, func):: assert admitArray(number(sz)); piece(std.makeArray(sz, func)),
  repeat(what, count)::
    assert (if isString(what) then admitString else admitArray)(size(what) * number(count));
    piece(std.repeat(what, if what == '' || what == [] then std.min(count, 1) else count)),
  map(func, arr):: piece(std.map(func, characters(arr))),
  mapWithIndex(func, arr):: piece(std.mapWithIndex(func, characters(arr))),
  flatMap(func, arr):: made(std.flatMap(function(item) piece(func(item)), characters(arr))),
  filter(func, arr):: std.filter(func, piece(arr)),
  filterMap(filter_func, map_func, arr):: std.filterMap(filter_func, map_func, piece(arr)),
  foldl(func, arr, init):: std.foldl(func, piece(items(arr)), init),
  foldr(func, arr, init):: std.foldr(func, piece(items(arr)), init),
  join(sep, arr)::
    assert (if isString(sep) then admitString else admitArray)(size(sep) * (size(arr) - 1));
    made(std.join(sep, pieces(arr))),
  flattenArrays(arrs):: made(std.flattenArrays(pieces(arrs))),
  flattenDeepArray(value):: made(std.flattenDeepArray(watchedArrays(value))),
  deepJoin(arr):: made(std.deepJoin(watched(arr))),
  slice(indexable, index, end, step):: made(std.slice(indexable, index, end, step)),
  reverse(arr):: made(std.reverse(characters(arr))),
  removeAt(arr, i):: made(std.removeAt(arr, i)),
  all(arr):: std.all(piece(arr)),
  any(arr):: std.any(piece(arr)),
  sum(arr):: std.sum(piece(arr)),
  avg(arr):: std.avg(piece(arr)),

  // Objects
  objectHasEx(obj, fname, hidden):: step(std.objectHasEx(obj, fname, hidden)),
  objectFieldsEx(obj, hidden):: piece(std.objectFieldsEx(obj, hidden)),
  objectRemoveKey(obj, key):: made(std.objectRemoveKey(obj, key)),
  mapWithKey(func, obj):: made(std.mapWithKey(func, obj)),
  mergePatch(target, patch):: made(std.mergePatch(target, watchedObjects(patch))),
  prune(a):: std.prune(watched(a)),

  // Strings
  substr(str, from, len):: made(std.substr(str, from, len)),
  startsWith(a, b):: step(std.startsWith(a, b)),
  endsWith(a, b):: step(std.endsWith(a, b)),
  equalsIgnoreCase(str1, str2):: step(std.equalsIgnoreCase(str1, str2)),
  findSubstr(pat, str):: std.findSubstr(pat, searched(characters(str), pat)),
  stripChars(str, chars):: std.stripChars(searched(str, chars), chars),
  lstripChars(str, chars):: std.lstripChars(searched(str, chars), chars),
  rstripChars(str, chars):: std.rstripChars(searched(str, chars), chars),
  trim(str):: made(std.trim(str)),
  asciiUpper(str):: made(std.asciiUpper(str)),
  asciiLower(str):: made(std.asciiLower(str)),
  stringChars(str):: piece(std.stringChars(characters(str))),

  // Taking out what is searched for tells how often it occurs, with no array made.
  local occurrences(str, part) =
    if isString(str) && isString(part) && part != '' then (length(str) - length(std.strReplace(str, part, ''))) / length(part)
    else size(str),
  local splittable(str, c) = assert size(str) < 65536 || admitArray(occurrences(str, c)); str,
  split(str, c):: piece(std.split(splittable(str, c), c)),
  splitLimit(str, c, maxsplits):: piece(std.splitLimit(splittable(str, c), c, maxsplits)),
  splitLimitR(str, c, maxsplits):: piece(std.splitLimitR(splittable(str, c), c, maxsplits)),
  strReplace(str, from, to)::
    assert from != '' : 'std.strReplace cannot replace an empty string';
    assert size(str) * size(to) < 1e6 || admitString(occurrences(str, from) * size(to));
    made(std.strReplace(str, from, to)),

  escapeStringJson(str_):: made(std.escapeStringJson(text(str_))),
  escapeStringPython(str):: made(std.escapeStringPython(text(str))),
  escapeStringBash(str_):: made(std.escapeStringBash(text(str_))),
  escapeStringDollars(str_):: made(std.escapeStringDollars(text(str_))),
  escapeStringXML(str_):: made(std.escapeStringXML(text(str_))),

  // Encodings
  encodeUTF8(str):: piece(std.encodeUTF8(characters(str))),
  decodeUTF8(arr):: std.decodeUTF8(piece(arr)),
  base64(input):: made(if isString(input) then std.native('base64')(piece(input)) else std.base64(piece(input))),
  base64Decode(str):: assert isString(str) : 'std.base64Decode takes a string'; std.native('fromBase64')(piece(str)),
  base64DecodeBytes(str):: piece(std.base64DecodeBytes(characters(str))),
  md5(s):: std.md5(piece(s)),
  sha1(s):: std.sha1(piece(s)),
  sha256(s):: std.sha256(piece(s)),
  sha512(s):: std.sha512(piece(s)),
  sha3(s):: std.sha3(piece(s)),

  // Reading and writing formats
  parseInt(str):: std.parseInt(piece(str)),
  parseOctal(str):: std.parseOctal(piece(str)),
  parseHex(str):: std.parseHex(piece(str)),
  parseJson(str):: assert spend(1 + size(str) / 2); std.parseJson(str),
  parseYaml(str)::
    assert isString(str) && spend(1 + length(str) / 2) : 'std.parseYaml takes a string';
    std.native('readYaml')(str),
  manifestJsonEx(value, indent, newline='\n', key_val_sep=': ')::
    made(std.manifestJsonEx(view(step)(value), indent, newline, key_val_sep)),
  manifestYamlDoc(value, indent_array_in_object=false, quote_keys=true)::
    made(std.manifestYamlDoc(watched(value), indent_array_in_object, quote_keys)),
  manifestYamlStream(value, indent_array_in_object=false, c_document_end=true, quote_keys=true)::
    made(std.manifestYamlStream(watched(value), indent_array_in_object, c_document_end, quote_keys)),
  manifestTomlEx(value, indent):: unmarked(std.manifestTomlEx(marked(value), indent)),
  manifestPython(v):: unmarked(std.manifestPython(marked(v))),
  manifestPythonVars(conf):: unmarked(std.manifestPythonVars(marked(conf))),
  manifestIni(ini):: unmarked(std.manifestIni(marked(ini))),
  manifestXmlJsonml(value):: unmarked(std.manifestXmlJsonml(view(digits)(value))),
};

{
  '<step>': true,
  '<add>': add,
  '<modulo>': modulo,
  '<made>': made,
  '<text>': text,
  '<watched>': watched,
  '<std>'(file): guardedStd { thisFile:: file },
  '<turns>'(stepsEach, array): assert spend(stepsEach * size(array)); array,
  // The right side of `name+: right`, where `left` is what the field held.
  '<addend>'(left, right):
    if isString(left) then (assert admitString(length(left) + size(right)); text(right))
    else if isString(right) && left != null then (assert admitString(length(text(left))); right)
    else assert admitArray(size(left) + size(right)); right,
}
