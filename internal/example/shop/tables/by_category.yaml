# yaml-language-server: $schema=../.schemas/table.json
title: Orders by category
aggregate:
  from: orders
  key: [category]
  mapping: $category:=$category; $orders:=count(); $revenue:=sum($amount)
