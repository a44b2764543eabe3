"""Random templates over a fixed set of variables. Most are well typed, and some are wrong on purpose."""

import json
import random
import re

# `localhost` is the host whose variables are compared. Ansible leaves the order of `nested` to chance.
INVENTORY = r"""
all:
  children:
    web: {hosts: {localhost: , w2: {port: 81, url: "w2:{{ port }}"}, W1: {port: 82, url: "{{ missing }}"}}}
    db: {hosts: {d1: {port: 5432, tags: [a, "{{ port }}"]}}}
    cache: {hosts: {c1: {port: 6379}}}
    nested: {children: {db: , cache: }}
    empty:
  vars:
    name: web-01.Example.com
    blank: ""
    path: /srv/app/conf.d/site.tar.gz
    lines: "one\n  Two\n\nthree\n"
    accented: "Ünï ß 'q' 日本"
    protected: !unsafe "{{ name }}"
    derived: "{{ name }}:{{ port }}"
    port: 8080
    zero: 0
    ratio: 2.5
    enabled: true
    disabled: "{{ not enabled }}"
    nothing: null
    day: 2020-01-02
    huge: 123456789012345678901234567890
    broken: "{{ missing }}"
    failing: "{{ 1 / 0 }}"
    circular: "{{ circular }}"
    omitted: "{{ omit }}"
    neighbour: "{{ hostvars.w2.port }}"
    words: [b, A, "{{ name }}", a, "10", "9", b]
    numbers: [3, 1, "{{ port }}", -2, 1]
    mixed: [1, "1", null, 1.0, true, [2, [3, null]], {a: 1}, None]
    holed: [1, "{{ missing }}", "{{ 1 / 0 }}"]
    pair: "{{ (1, 'x') }}"
    settings: {a: 1, b: "{{ name }}", c: [1, 2], d: {x: 1, y: [3]}, items: 4}
    overrides: {d: {y: [3, 4], z: "{{ port }}"}, c: [2, 5], e: null}
    partial: {a: 1, b: "{{ missing }}", c: "{{ omit }}"}
    own: {a: 1, b: "{{ own.a }}"}
    numbered: {1: one, 2: two, a: three}
    users:
      - {name: bob, age: 30, admin: true, tags: [x, y]}
      - {name: Al, age: 25, admin: "{{ disabled }}", tags: []}
      - {name: cy, age: 30, shell: sh, admin: "no", tags: [y]}
"""

# `<kind>` stands for another rule. Rules are separated by ` ; ` or a line break.
LEAVES = {
    "text": r"""
        name ; blank ; path ; lines ; accented ; protected ; derived ; inventory_hostname ; settings.b ; 'a' ; 'b' ; ''
        ' a b  c ' ; 'a,b,,c' ; "it's" ; 'A-b_c d(e' ; '12' ; ' -7 ' ; '1.50' ; '1e3' ; '0x1F' ; '007' ; '1_0' ; 'nan'
        'yes' ; 'Off' ; 'True' ; 'None' ; '.' ; ',' ; '/' ; '//a/' ; '.rc' ; 'a\nb' ; 'x\\y' ; 'q\'r' ; 'aXbXc' ; '+3'
    """,
    "int": "port ; zero ; settings.a ; own.b ; 0 ; 1 ; 2 ; 3 ; 7 ; 10 ; (-1) ; (-3) ; 255 ; 9007199254740993",
    "small": "0 ; 1 ; 2 ; 3 ; 5 ; 8 ; -1 ; -2",
    "float": "ratio ; 0.5 ; 1.0 ; 0.1 ; 2.675 ; (-1.5) ; 1e16 ; 1.5e-5 ; 0.0 ; 1234.5678 ; (-0.4)",
    "bool": "enabled ; disabled ; true ; False",
    "texts": "words ; group_names ; groups.web ; groups['nested'] ; groups.empty ; [] ; ['a', 'B', 'c'] ; ['b']",
    "ints": "numbers ; settings.c ; [] ; [2, 1] ; [0]",
    "list": "mixed ; holed ; pair ; users ; [none, 'null', [[]]] ; ()",
    "dict": "settings ; overrides ; partial ; own ; numbered ; settings.d ; users[0] ; {} ; {'a': 2, 'B': 'x'}",
    "users": "users",
    "odd": """
        none ; nothing ; missing ; missing.a.b ; broken ; failing ; circular ; omit ; omitted ; day ; huge ; undef()
        settings.nope ; words[99] ; (1 if false) ; range(3) ; hostvars.nobody ; groups.nope ; hostvars.W1.url
    """,
    "key": "'a' ; 'b' ; 'c' ; 'd' ; 'nope' ; 'items' ; 'keys' ; '_x' ; 1 ; 0 ; 'name'",
    "field": "'name' ; 'age' ; 'admin' ; 'shell' ; 'tags' ; 'tags.0' ; 'nope.x'",
    "host": "'w2' ; 'W1' ; 'd1' ; 'nobody' ; inventory_hostname ; groups.db[0]",
    "order": "== ; != ; < ; <= ; > ; >=",
    "type": """
        defined ; undefined ; none ; string ; number ; integer ; float ; boolean ; mapping ; sequence ; iterable
        true ; false ; truthy ; falsy ; ansible.builtin.defined
    """,
    "version": "'1.2' ; '1.10' ; '1.2.0' ; '1.2.3' ; '2.0rc1' ; '1.2-B' ; 'v1' ; '01.2' ; 1.2 ; 2 ; '' ; '1..2'",
    "url": "'https://A.example:8443/a?b=1#c' ; 'http://a' ; 'ftp://u:p@a/' ; 'http://a:' ; 'a/b' ; 'x://[::1]' ; 'x://a?b/'",
    "part": "'scheme' ; 'netloc' ; 'hostname' ; 'port' ; 'path' ; 'query' ; 'fragment'",
    "operator": "'<' ; 'ge' ; '==' ; '=' ; '<>' ; 'gt' ; 'le' ; '!='",
    "atom": r"a ; b ; e ; . ; \. ; \d ; \w ; \W ; \s ; [a-c] ; [^.] ; [\w-] ; [-/] ; [A-Z0-9] ; - ; / ; , ; X ; \n",
    "repeat": "* ; + ; ? ; *? ; +? ; {2} ; {1,2} ; {0,} ; {,2} ; ++",
    "replacement": r"'' ; '-' ; '\1' ; '[\g<0>]' ; '\2\1' ; '\g<n>' ; '\\' ; '\n' ; '\.' ; '$1' ; '\q' ; '\10'",
    "percent": "%s ; %d ; %5s ; %-5s| ; %03d ; %.2f ; %x ; %o ; %% ; %08.3f ; %f ; %r ; %-3d| ; %05s",
    "brace": "{} ; {0} ; {1} ; {k} ; {:>6} ; {:<4}| ; {:03d} ; {:.1f} ; {:5} ; {:x} ; }} ; {:02} ; {:s} ; {0.a}",
    "merge": "'replace' ; 'keep' ; 'append' ; 'prepend' ; 'append_rp' ; 'prepend_rp'",
    "space": "\u00a0 ; · ; ·⏎· ; ⏎ ; ⏎⏎ ; x ; x·⏎ ; ␍⏎ ; {#·c·#} ; {#-·c·-#} ; {#·c·#}⏎ ; } ; #",
    "open": "{% ; {% ; {%- ; {%+",
    "close": "%} ; %} ; %}⏎ ; -%} ; +%}",
}

RULES = {
    "text": r"""
        (<any> ~ <any>) ; (<text> + <text>) ; (<text> * <small>) ; <text>[<small>] ; <text>[<small>:]
        <text>[<small>:<small>] ; <text>[::<small>] ; (<any> | string) ; (<text> | lower) ; (<any> | upper)
        (<text> | capitalize) ; (<text> | title) ; (<text> | trim) ; (<text> | trim(<text>)) ; (<text> | reverse)
        (<text> | center(<small> + 9)) ; (<text> | replace(<text>, <text>)) ; (<text> | replace(<text>, <int>, <small>))
        (<text> | indent) ; (<text> | indent(<small>, <bool>, blank=<bool>)) ; (<list> | join) ; (<dict> | join(<int>))
        (<texts> | join(<text>)) ; (<users> | join(',', attribute=<field>)) ; (<texts> | first) ; (<texts> | last)
        (<texts> | min) ; (<texts> | max(case_sensitive=<bool>)) ; (<text> | basename) ; (<text> | dirname)
        (<texts> | path_join) ; (<text> | quote) ; (<text> | b64encode) ; (<text> | b64encode | b64decode)
        (<text> | b64decode) ; (<text> | hash('sha256')) ; (<text> | md5) ; (<text> | sha1) ; (<text> | checksum)
        (<text> | hash) ; (<text> | hash('sha512')) ; (<text> | urlencode) ; (<any> | type_debug) ; (<any> | to_json)
        (<any> | to_nice_json) ; (<any> | to_json(indent=<small>, sort_keys=<bool>, ensure_ascii=<bool>))
        (<text> | regex_escape) ; (<text> | regex_replace('<regex>', <replacement>))
        (<text> | regex_search('<regex>'))
        (<text> | regex_replace('<regex>', <replacement>, ignorecase=<bool>, multiline=<bool>, count=<small>))
        (<text> | regex_replace('(<regex>)(?P<n><regex>)', <replacement>))
        (<text> | ansible.builtin.regex_replace('<regex>'))
        ('<percent>' % <scalar>) ; ('<percent>.<percent>' % (<scalar>, <any>)) ; ('<percent>' | format(<scalar>))
        '<brace>'.format(<scalar>) ; '<brace>.<brace>'.format(<scalar>, <any>, k=<scalar>) ; <text>.lower()
        <text>.upper() ; <text>.title() ; <text>.capitalize() ; <text>.strip() ; <text>.lstrip(<text>)
        <text>.rstrip(<text>) ; <text>.replace(<text>, <text>) ; <text>.replace(<text>, <text>, <small>)
        <text>.join(<texts>) ; <text>.zfill(<small>) ; <text>.ljust(<small>) ; <text>.rjust(<small>, <text>)
        <text>.center(<small>, '*') ; <text>.removeprefix(<text>) ; <text>.removesuffix(<text>) ; <texts>[<small>]
        hostvars[<host>].url ; hostvars[<host>].derived ; (<text> | first) ; (<text> | last)
    """,
    "int": """
        (<int> + <int>) ; (<int> - <int> * <int>) ; (<int> // <int>) ; (<int> % <int>) ; (<int> ** <small>)
        (-<int> ** 2) ; (-<int> | abs) ; (<bool> + <int>) ; (<any> | int) ; (<text> | int(<any>)) ; (<float> | int)
        (<text> | int(base=16)) ; (<text> | int(0, 8)) ; (<list> | length) ; (<dict> | count) ; (<text> | length)
        (<ints> | sum) ; (<users> | sum(attribute=<field>, start=<int>)) ; (<ints> | max) ; (<ints> | min)
        (<int> | round) ; <text>.find(<text>) ; <text>.rfind(<text>) ; <text>.count(<text>) ; <text>.index(<text>)
        <texts>.index(<text>) ; <list>.index(<any>) ; hostvars[<host>]['port'] ; <ints>.0 ; (hostvars | length)
        neighbour ; hostvars[<host>].neighbour
    """,
    "float": """
        (<int> / <int>) ; (<float> + <int>) ; (<float> * <float>) ; (<float> - <float>) ; (<float> / <float>)
        (<float> // <float>) ; (<float> % <int>) ; (<any> | float) ; (<text> | float(<any>)) ; (<float> | abs)
        (<float> | round) ; (<float> | round(<small>)) ; (<float> | round(<small>, 'ceil')) ; (-<float>)
        (<int> | round(<small>, method='floor')) ; (<int> | pow(<small>))
    """,
    "bool": """
        (<int> <order> <int>) ; (<text> <order> <text>) ; (<float> <order> <int> <order> <int>) ; (<any> == <any>)
        (<ints> <order> <ints>) ; (<dict> != <dict>) ; (not <any>) ; (not <int> == <int>) ; (<text> in <text>)
        (<any> in <list>) ; (<text> not in <texts>) ; (<key> in <dict>) ; (<host> in hostvars) ; (<key> in groups)
        ('url' in hostvars[<host>]) ; (<any> | bool) ; (<text> | bool) ; (<any> is <type>) ; (<any> is not <type>)
        (<bool> and <bool> or <bool>) ; (<int> is odd) ; (<int> is even) ; (<int> is divisibleby <int>)
        (<any> is in <list>) ; (<int> is gt(<int>)) ; (<any> is equalto <any>) ; (<any> is sameas <bool>)
        (<list> is any) ; (<list> is all) ; (<list> is contains(<any>)) ; (<texts> is subset(<texts>))
        (<ints> is superset(<ints>)) ; (<text> is match('<regex>')) ; (<text> is search('<regex>', ignorecase=<bool>))
        (<text> is regex('<regex>', multiline=true)) ; (<version> is version(<version>, <operator>))
        (<version> is version(<version>, <operator>, strict=<bool>)) ; (<text> is version_compare(<version>))
        (<version> is version(<version>, operator=<operator>, version_type='semver')) ; <text>.startswith(<text>)
        <text>.endswith((<text>, <text>)) ; <text>.isdigit() ; <text>.isalpha() ; <text>.isalnum() ; <text>.islower()
        <text>.isupper() ; <text>.isnumeric()
    """,
    "texts": r"""
        [<text>, <text>] ; (<texts> + <texts>) ; <text>.split() ; <text>.split(<text>) ; <text>.split(none, <small>)
        <text>.rsplit(<text>, <small>) ; (<text> | split(<text>, maxsplit=<small>)) ; <text>.splitlines()
        <text>.partition(<text>) ; <text>.rpartition(<text>) ; (<text> | splitext) ; (<text> | list) ; <dict>.keys()
        (<dict> | list) ; (<dict> | sort) ; (<texts> | sort) ; (<texts> | sort(<bool>, case_sensitive=<bool>))
        (<texts> | unique) ; (<texts> | unique(<bool>)) ; (<texts> | map('upper')) ; (<list> | map('string') | list)
        (<texts> | map('regex_replace', '<regex>', <replacement>)) ; (<texts> | select('match', '<regex>'))
        (<texts> | reject('in', <texts>)) ; (<texts> | union(<texts>) | sort) ; (<texts> | difference(<texts>))
        (<texts> | intersect(<texts>)) ; (<users> | map(attribute='name')) ; (<text> | regex_findall('<regex>'))
        (<text> | regex_search('(<regex>)(?P<n><regex>)?', '\1', '\g<n>')) ; (groups | sort) ; (hostvars.keys() | sort)
        groups.get(<key>, <texts>) ; (['web', 'nested'] | map('extract', groups) | flatten)
    """,
    "ints": """
        [<int>, <int>, <int>] ; (<ints> * <small>) ; (range(<small>) | list) ; (range(<small>, <small>, <small>) | list)
        (<ints> | sort(reverse=<bool>)) ; (<ints> | unique) ; (<ints> | select('odd')) ; (<ints> | reject('>', <int>))
        (<texts> | map('int')) ; (<texts> | map('length')) ; (<ints> | symmetric_difference(<ints>) | sort)
        (groups.web | map('extract', hostvars, 'port'))
        (groups.nested | map('extract', hostvars) | map(attribute='port'))
    """,
    "list": """
        <texts> ; <ints> ; <users> ; [<any>, <any>] ; (<any>, <any>) ; (<any>,) ; (<list> + <list>) ; (<any> | list)
        <list>[<small>:<small>] ; <list>[<small>:<small>:<small>] ; (<list> | reverse) ; (<list> | flatten)
        (<list> | flatten(<small>, skip_nulls=<bool>)) ; (<list> | select) ; (<list> | reject('none'))
        (<list> | unique)
        (<list> | select('defined')) ; (<list> | map('default', <any>)) ; (<list> | zip(<list>)) ; (<list> | sort)
        (<list> | difference(<list>)) ; (<users> | intersect(<list>)) ; ([<list>, <list>] | sum(start=[]))
        (<ints> | product(<texts>)) ; (<list> | batch(<small>)) ; <dict>.values() ; <dict>.items() ; (<dict> | items)
        (<dict> | dict2items) ; (<dict> | dict2items('k', value_name='v')) ; (<dict> | dictsort)
        (<list> | union(<list>))
        (<dict> | dictsort(<bool>, 'value', <bool>)) ; (<users> | map(attribute=<field>)) ; (<list> | from_yaml)
        (<users> | map(attribute=<field>, default=<any>)) ; (<users> | map(attribute='tags') | sum(start=[]))
        (<text> | regex_findall('(<regex>)(<regex>)?')) ; (<users> | subelements(<field>, skip_missing=<bool>))
    """,
    "users": """
        (<users> | selectattr(<field>)) ; (<users> | selectattr(<field>, 'defined')) ; (<users> | list)
        (<users> | rejectattr(<field>, 'eq', <scalar>)) ; (<users> | selectattr('tags', 'contains', 'y'))
        (<users> | sort(attribute=<field>)) ; (<users> | unique(attribute=<field>)) ; [<users> | max(attribute=<field>)]
    """,
    "dict": """
        {<key>: <any>, <text>: <any>} ; dict(a=<any>) ; dict(<dict>, b=<any>) ; dict(<texts> | zip(<list>))
        (<dict> | combine(<dict>)) ; (<dict> | combine(<dict>, <dict>, recursive=<bool>, list_merge=<merge>))
        (settings | combine(overrides, recursive=<bool>, list_merge=<merge>)) ; ([<dict>, <any>] | combine)
        (<dict> | dict2items | items2dict) ; (<users> | items2dict(key_name='name', value_name=<field>))
        (<dict> | to_json | from_json) ; <dict>.copy()
    """,
    "scalar": "<text> ; <int> ; <float> ; <bool>",
    "any": """
        <text> ; <int> ; <float> ; <bool> ; <list> ; <dict> ; <texts> ; <odd> ; <dict>[<key>] ; <dict>.a ; <dict>.d.y
        <list>[<small>] ; <dict>.get(<key>) ; <dict>.get(<key>, <any>) ; (<any> or <any>) ; (<any> and <any>)
        (<any> | default(<any>)) ; (<any> | d(<any>, <bool>)) ; (<odd> | default) ; (<any> | mandatory)
        (<any> if <any> else <any>) ; (<any> | ternary(<any>, <any>)) ; (<any> | ternary(1, 2, <any>))
        (<key> | extract(<dict>)) ; ('d' | extract(<dict>, ['y', <small>])) ; (<list> | first) ; (<list> | last)
        hostvars[<host>].get('tags', <any>) ; (<text> | from_json) ; (<any> | to_json | from_json) ; <any>[<odd>]
        hostvars[<odd>] ; (<odd> in <list>) ; (<odd> == <any>) ; (<any> if <any> if <bool> else <any>)
        ((<url> ~ <text>) | urlsplit(<part>)) ; (<url> | urlsplit(<part>))
    """,
    "regex": r"""
        <atom> ; <atom><repeat> ; <atom><repeat> ; <regex><regex> ; <regex><regex> ; ^<regex> ; <regex>$ ; (<regex>)
        (<regex>)<repeat> ; (?:<regex>|<regex>) ; <regex>|<regex> ; \b<regex> ; <regex>(?=<atom>) ; (?<!a)<regex>
        (?i)<regex> ; ^(.*)$ ; .*
    """,
    "piece": """
        {{ <any> }} ; {{ <any> }} ; {{- <scalar> -}} ; <space> ; <piece><space><piece> ; {{ <text> if <bool> }}x
        <open> if <any> <close><piece><open> endif <close> ; {{ x | default('u') }}
        <open> if <bool> <close><piece>{% elif <bool> %}<piece><open> else <close><piece><open> endif <close>
        <open> for x in <list> <close><piece>{{ x }}<space><open> endfor <close> ; <open> set x = <any> <close><piece>
        {% for x in <ints> if x > <int> %}{{ loop.index }}/{{ loop.length }}<piece>{% else %}<piece>{% endfor %}
        {% for x in <texts> %}{{ loop.previtem | d }}{{ loop.revindex0 }}{{ ',' if not loop.last }}{% endfor %}
        {% for k, x in <dict>.items() %}{{ k }}={{ x }}<piece>{% endfor %} ; {% set x, y = <list> %}{{ y }}
        {% set x %}<piece>{% endset %}{{ [x] }} ; <open> raw %}<space>{{ a }}<space><open> endraw <close>
        {% set port = <int> %}{{ derived }}{{ port }} ; {% for port in <ints> %}<piece>{% endfor %}{{ port }}
        {% set n = namespace(a=<int>) %}{% for x in <ints> %}{% set n.a = n.a + x %}{% endfor %}{{ n.a }}
        {% set r = [] %}{% for x in <list> %}{% set _ = r.append(x) %}{% endfor %}{{ r }}
        {% set r = [<any>] %}{{ r.extend(<list>) }}{{ r }} ; {% set r = {} %}{{ r.update(<dict>, z=<any>) }}{{ r }}
        {% set r = <list> | select %}{% set s = <any> %}{{ r.append(s) }}{{ [r, s] }}
        {% set r = <dict>.copy() %}{% set _ = r.update({'a': <any>}) %}{{ [r, settings] }}
        {% set r = [] %}{% for x in <list> if x not in r %}{{ r.append(x) }}<piece>{% endfor %}{{ r }}
        {% set n = namespace(a=0) %}{% for x in <ints> if x > n.a %}{% set n.a = x %}{{ loop.last }}{% endfor %}
        {% set r = [1, <any>] %}{% for x in r %}{{ r.append(2) if x == 1 else x }}{% endfor %}
        {% for y in <ints> %}{% for x in 'a' if loop.first %}<piece>{% else %}{{ loop.index }}{% endfor %}{% endfor %}
        {% set n = namespace(a=[]) %}{% set _ = n.a.append(<any>) %}{{ n.a }}
    """,
}


def split(rules: str) -> list[str]:
    return [rule.strip(" ") for line in rules.split("\n") for rule in line.split(" ; ") if rule.strip(" ")]


class RandomTemplates:
    """`count` variables named t0, t1 and so on. Some read the one before, to see what kind of thing it gives."""

    TYPES = ("text", "int", "float", "bool", "texts", "ints", "list", "dict")

    def __init__(self, seed: int, count: int) -> None:
        self.random = random.Random(seed)
        self.leaves = {kind: split(rules) for kind, rules in LEAVES.items()}
        self.rules = {kind: split(rules) for kind, rules in RULES.items()}
        self.templates = {f"t{number}": self.mistyped(self.template(number)) for number in range(count)}

    def template(self, number: int) -> str:
        depth = self.random.choice([1, 1, 2, 2, 3])
        if number % 8 == 7:
            probe = self.random.choice(["is defined", "| default('undefined')", "| type_debug", "~ ''"])
            return f"{{{{ t{number - 1} {probe} }}}}"
        if self.random.random() < 0.75:
            return f"{{{{ {self.expand(self.random.choice([*self.TYPES, 'text', 'any']), depth)} }}}}"
        text = self.expand("piece", depth) + self.random.choice(["", "{##}", "{##}⏎", "⏎", "⏎⏎"])
        text = text if re.search("{[{%#]", text) else text + "{{ port }}"
        return text.translate(str.maketrans("·⏎␍", " \n\r"))

    def mistyped(self, text: str) -> str:
        """Now and then, with a character lost or gained."""
        if self.random.random() > 0.06:
            return text
        at = self.random.randrange(len(text))
        gained = self.random.choice(["", "", "", *"(),:.-+|' 0e{}%\\\n", " not ", " if ", " is "])
        changed = text[:at] + gained + text[at + (not gained) :]
        return changed if re.search("{[{%#]", changed) else text

    def expand(self, kind: str, depth: int) -> str:
        if kind in self.TYPES and self.random.random() < 0.04:
            kind = self.random.choice([*self.TYPES, "odd", "odd"])
        if kind in self.rules and depth > 0:
            rule = self.random.choice(self.rules[kind])
        elif kind in self.leaves:
            return self.random.choice(self.leaves[kind])
        else:
            simplest = {"regex": ["<atom>", "<atom><repeat>"], "piece": ["{{ <any> }}", "<space>"]}
            others = [f"<{other}>" for other in (self.TYPES[:4] if kind == "scalar" else (*self.TYPES, "odd"))]
            rule = self.random.choice(simplest.get(kind, others))
        # Without its brackets, a rule tests precedence.
        if kind != "regex" and rule[0] + rule[-1] == "()" and self.random.random() < 0.15:
            rule = rule[1:-1]
        return re.sub(r"<([a-z]{3,})>", lambda hole: self.expand(hole[1], self.random.randrange(max(depth, 1))), rule)

    def inventory(self) -> str:
        own = "".join(f"      {name}: {json.dumps(text)}\n" for name, text in self.templates.items())
        return f"{INVENTORY}  hosts:\n    localhost:\n{own}"
