max_down:
  - {per: "children:quorums", max: minority}
  - {hosts: web, max: 34%}
  - {per: "var:rack", max: 2}
first: [web1]
