locals {
  hours_per_month = 730

  head_price = try(var.prices.flavors[var.head_flavor].on, 0)
  group_prices = {
    for name, group in local.groups : name => {
      on  = coalesce(group.price_per_hour, try(var.prices.flavors[group.flavor].on, 0))
      off = try(var.prices.flavors[group.flavor].off, 0)
    }
  }

  free_groups = [for name, group in local.groups : name if group.count > 0 && local.group_prices[name].on == 0]
  has_prices = (
    var.has_catalog ? local.head_price > 0 && length(local.free_groups) == 0 : anytrue([for price in local.group_prices : price.on > 0])
  )

  # With no job at all.
  monthly_floor = local.hours_per_month * sum(concat(
    [var.prices.fixed, local.head_price],
    [for node in local.nodes : local.group_prices[node.group][node.is_elastic ? "off" : "on"]],
  ))
}
