# CEL rules on one object. Each list is what kube-apiserver 1.34 makes of the rule.
schema:
  type: object
  properties:
    name: {type: string, maxLength: 20}
    count: {type: integer}
    ratio: {type: number}
    port: {x-kubernetes-int-or-string: true}
    absent: {type: string, maxLength: 20}
    note: {type: string, nullable: true, maxLength: 20}
    every: {type: string, format: duration}
    start: {type: string, format: date-time}
    day: {type: string, format: date}
    seal: {type: string, format: byte, maxLength: 20}
    min-size: {type: integer}
    namespace: {type: string, maxLength: 20}
    zones: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: string, maxLength: 5}}
    sizes: {type: array, maxItems: 5, items: {type: integer}}
    labels: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 5}}
    ports: {type: array, maxItems: 5, items: {type: object, properties: {port: {type: integer}, protocol: {type: string, default: TCP, maxLength: 5}}}}
    open: {type: object, x-kubernetes-preserve-unknown-fields: true}
value:
  {name: Größe-1, count: 3, ratio: 2, port: 50%, note: null, every: 7d, start: "2030-01-02T03:04:05Z", day: "2030-01-02", seal: aGk=,
   min-size: 1, namespace: shop, zones: [b, a], sizes: [3, 1, 2], labels: {a.b: x, c: z}, ports: [{port: 80}, {port: 53, protocol: UDP}], open: {a: 1}}
holds:
- 1 + 2 * 3 - 4 / 2 == 5 && 7 % 4 == 3 && -7 / 2 == -3 && --1 == 1 && !!true
- -9223372036854775808 < 0x10 && 1u + 1u == 2u && .5 + 1e1 == 10.5
- self.count < 3.5 && 1u < 2 && self.ratio / 4.0 == 0.5 && dyn(1) == 1.0
- r'\d' == '\\d' && "\x41\101\u0041" == 'AAA' && '''a'b''' == "a'b" && size(b'\xff') == 1 // a comment
- "self.count > 5 ? false : self.count > 1 ? true : false"
- self.absent == 'a' || true
- "!(self.absent == 'a' && false)"
- "!has(self.absent) && !has(self.note) && has(self.name) && has(self.labels.c)"
- self.min__dash__size == 1 && self.__namespace__ == 'shop' && self.namespace == 'shop'
- type(self.port) == string && type(self.ratio) == double && type(self.sizes) == list && type(self.labels) == map
- self.every == duration('168h') && self.every.getHours() == 168 && string(duration('1m30s')) == '90s'
- self.start - self.day == duration('3h4m5s') && self.start + self.every > timestamp('2030-01-09T00:00:00+01:00')
- self.start.getMonth() == 0 && self.start.getDate() == 2 && self.start.getDayOfWeek() == 3 && self.start.getHours('-02:00') == 1
- self.seal == b'hi' && string(self.seal) == 'hi'
- int('12') == 12 && int(2.9) == 2 && double('1.5') == 1.5 && string(1.5) == '1.5' && bool('true') && uint(1) == 1u
- self.zones == ['a', 'b'] && self.sizes != [1, 2, 3] && size(self.zones + ['a']) == 2
- "'a.b' in self.labels && self.labels['a.b'] == 'x' && 2 in self.sizes && self.labels == {'c': 'z', 'a.b': 'x'}"
- self.ports.all(p, p.port > 0) && self.ports.exists(p, p.protocol == 'TCP') && self.ports.exists_one(p, p.port < 60)
- self.sizes.map(n, n > 1, n * 2) == [6, 4] && self.sizes.filter(n, n < 3) == [1, 2] && self.ports[0] != self.ports[1]
- "[0, 1].exists(n, 1 / n == 1)"
- self.labels.all(k, v, k != v) && self.sizes.exists(i, n, i == 1 && n == 1) && self.sizes.existsOne(i, n, n == 3)
- "self.sizes.transformList(i, n, i + n) == [3, 2, 4] && self.labels.transformMap(k, v, k == 'c', v + v) == {'c': 'zz'}"
- "self.labels.transformMapEntry(k, v, {v: k})['z'] == 'c'"
- self.?absent.orValue('a') == 'a' && self.?name.hasValue() && !self.labels[?'q'].hasValue() && !self.sizes[?9].hasValue()
- self.?labels.c.value() == 'z' && self.?absent.or(optional.of('a')).hasValue() && !optional.ofNonZeroValue('').hasValue()
- "self.?count.optMap(n, n + 1).value() == 4 && [?self.?absent, 'a'] == ['a'] && {?'a': self.?absent} == {}"
- self.sizes.first().value() == 3 && self.sizes.last().value() == 2
- self.name.size() == 7 && self.name.charAt(2) == 'ö' && self.name.substring(3, 5) == 'ße' && self.name.indexOf('e') == 4
- "'abab'.lastIndexOf('ab') == 2 && 'abab'.indexOf('ab', 1) == 2 && 'abab'.lastIndexOf('ab', 1) == 0 && 'a'.charAt(1) == ''"
- "'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'ab'.split('') == ['a', 'b'] && 'a'.split(',', 0) == [] && ''.split(',') == ['']"
- "'aaa'.replace('a', 'b', 2) == 'bba' && ' A '.trim().lowerAscii() == 'a' && self.zones.join('+') == 'b+a'"
- "'%s is %d%% of %.1f %s'.format(['a', 5, 2.0, ['b']]) == 'a is 5% of 2.0 [\"b\"]' && strings.quote('a') == '\"a\"'"
- self.name.matches('^G.*[0-9]$') && 'a1b22'.find('[0-9]+') == '1' && 'a1b22'.findAll('[0-9]+') == ['1', '22']
- self.sizes.sum() == 6 && self.sizes.min() == 1 && self.sizes.max() == 3 && !self.sizes.isSorted() && self.sizes.indexOf(2) == 2
- sets.contains([1, 2], [1]) && sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2])
- quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('1k') == quantity('1000') && quantity('1k').add(1).asInteger() == 1001
- "!isQuantity('1GB') && !quantity('1500m').isInteger() && quantity('500m').asApproximateFloat() == 0.5"
- isURL('/a') && !isURL('a.b/c') && url('https://a.b:80/c d').getEscapedPath() == '/c%20d' && url('https://[::1]:80').getHostname() == '::1'
- "url('https://a.b:80?k=1&k=a+b').getQuery() == {'k': ['1', 'a b']} && url('https://a.b:80').getPort() == '80' && url('https://a1').getPort() == ''"
- isIP('::1') && !isIP('01.2.3.4') && !isIP('::ffff:1.2.3.4') && ip('::1').isLoopback() && ip('10.0.0.1').isGlobalUnicast() && !ip.isCanonical('::A')
- isCIDR('10.0.0.1/8') && cidr('10.0.0.1/8').masked() == cidr('10.0.0.0/8') && cidr('10.0.0.0/8').containsIP('10.1.1.1') && !cidr('::/0').containsIP('10.1.1.1')
- "!cidr('10.0.0.0/16').containsCIDR('10.0.0.0/8') && cidr('::/64').prefixLength() == 64 && string(cidr('10.0.0.0/8').ip()) == '10.0.0.0'"
- "['10.0.0.1'].all(ip, ip.size() == 8)"
- "!format.dns1123Label().validate('a-b').hasValue() && format.named('dns1035Label').value().validate('1a').hasValue() && !format.named('x').hasValue()"
- "!format.dns1123LabelPrefix().validate('a-').hasValue() && format.uuid().validate('a').hasValue()"
- semver('1.2.3').isLessThan(semver('1.10.0')) && !isSemver('v1.2') && isSemver('v1.2', true) && semver('1.2.3-a').minor() == 2
fails:
- self.count == 4
- self.port == 50
- self.sizes.exists_one(n, n > 1)
ends in an error:
- self.absent == 'a'
- self.note == 'a' && true
- self.sizes[3] == 1
- self.labels['q'] == 'a'
- 1 / (self.count - 3) == 1
- 9223372036854775807 + self.count > 0
- self.port > 1
- int(self.name) == 1
- self.name.substring(9) == ''
- quantity(self.name).isInteger()
- self.?absent.value() == 'a'
- "[0, 1].exists_one(n, 1 / n == 1)"
does not compile:
- self.count >
- self.count = 3
- has(self)
- self.size == 1
- self.open.a == 1
- self.count == '3'
- self.count == 3.0
- self.count + 1
- self.port
- self.name.startsWith(1)
- self.name.isBlank()
- self.name && true
- self.count.all(n, n > 0)
- self.ports.all(p, p.name == 'a')
- self.name.length == 1
- other.count == 1
- math.abs(self.count) == 3
- "(self.count > 1 ? 1 : 'a') == 1"
