# yaml-language-server: $schema=../.schemas/table.json
title: Each customer's first and last order
visitor:
  from: {source: orders, alias: o}
  id: [o.customer_id]
  time: o.ordered_at
  partition: none
  mapping:
    - {name: orders, label: Orders, function: "count(*)"}
    - {name: first_category, label: First bought, function: first(o.category)}
    - {name: last_order, label: Last order, function: max(o.ordered_at)}
