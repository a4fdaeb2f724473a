"""The files and the answer that the demo's roles write."""

PRICES = (
    'PRODUCTS = [\n    {"name": "Teapot", "price": 2450},\n    {"name": "Mug", "price": 899},\n]\n'
)
CURRENCIES = PRICES.replace("},", ', "currency": "USD"},')
CART = (
    "def total(items, tax=0.08):\n"
    '    net = sum(item["price"] for item in items)\n'
    "    return round(net * (1 + tax))\n"
)
DOLLARS = "export function price(product) {\n  return `$${(product.price / 100).toFixed(2)}`;\n}\n"
ANY_CURRENCY = (
    "export function price({ price, currency }) {\n"
    '  const money = new Intl.NumberFormat("en", { style: "currency", currency });\n'
    "  const digits = money.resolvedOptions().maximumFractionDigits;\n"
    "  return money.format(price / 10 ** digits);\n}\n"
)
DISCOUNTS = '''import math

CODES = {"WELCOME": 15, "TEATIME": 5}


def discounted(net: int, code: str) -> int:
    """An unknown code takes nothing off."""
    percent = CODES.get(code.strip().upper(), 0)
    return net - math.ceil(net * percent / 100)
'''
READY = """Discount codes are **ready to land**, and the README says how to add one.

- `discounted(net, code)` takes a percentage off *before* tax
- an unknown code changes nothing

| Code | Off | A 24.50 teapot |
|---|---|---|
| `WELCOME` | 15% | 20.82 |
| `TEATIME` | 5% | 23.27 |

Should codes expire? They do not yet."""
