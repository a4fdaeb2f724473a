"""The files and the answers that the demo's roles write, and the note that its model draws."""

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

Codes do not expire yet."""
_DEAD_END = (
    "Rounding the tax for each line of the cart was dropped, because the payment provider "
    "rejects a total that differs from its own by a cent."
)
FOUND_OUT = f"Every price now has a currency.\n\n{_DEAD_END}"
NOTE = {
    "kind": "dead_end",
    "text": _DEAD_END,
    "quote": "the payment provider rejects a total that differs from its own by a cent",
    "when": ["Round the tax for each cart line", "The cart's lines do not add up to its total"],
    "files": ["api/cart.py"],
}
QUESTION = (
    "I left the rounding as it is, since the payment provider would reject the total.\n\n"
    "Should the product page show the tax too?"
)
