"""A made-up shop's decisions, and prompts that each need one of them. All model-written."""

# ruff: noqa: E501 (a row to a line)

# topic | decision | reason
_DECISIONS = """
images | Images are resized by a worker, never in the request | Large files blocked the web process
prices | Prices are stored as integer cents | Floats lost a cent in totals
ids | Public ids are ULIDs | Sequential numbers revealed our sales volume
time | All timestamps are stored in UTC | Daylight saving duplicated an hour of orders
auth | Sessions use httpOnly cookies, not bearer tokens | Scripts on the page must not read credentials
passwords | Passwords are hashed with argon2id | bcrypt cuts input at 72 bytes
email | Outgoing email goes through the outbox table | Sending inline lost mail when a transaction rolled back
pagination | List endpoints use cursor pagination | Offsets skipped rows while new ones arrived
errors | API errors follow problem+json | Clients parsed five different shapes
deletion | Customers are soft-deleted and anonymised after 30 days | Invoices must survive for the tax office
search | Product search uses Postgres full-text | Running Elasticsearch is not worth it at our size
cache | Catalogue pages are cached in Redis for five minutes | The database could not take the sale traffic
payments | Card data never touches our servers; use Stripe Elements | It keeps us out of PCI scope
webhooks | Webhook handlers are idempotent by event id | The provider retries and we charged twice
stock | Stock is reserved at checkout, not when added to the cart | Abandoned carts locked the inventory
tax | VAT is computed per line and rounded half up | The accountant's totals must match ours
currency | Exchange rates are fixed when the order is placed | Refunds must return what was paid
migrations | Migrations only add; columns are dropped a release later | Old and new code run together during a rollout
deploy | Releases are blue-green behind the load balancer | Restarts dropped open checkouts
secrets | Credentials come from Vault at start-up | Env files were committed twice
logging | Logs are JSON and never hold personal data | They are shipped to a third party
flags | Unfinished features sit behind flags in Unleash | Long-lived branches kept conflicting
styling | Styling uses Tailwind tokens, no inline colours | The brand palette changes in one place
state | Server data lives in React Query, not Redux | Two copies went out of sync
forms | Forms validate with shared zod schemas | Browser and server disagreed on what was valid
i18n | User-facing strings go through the translation catalogue | We launch in Germany in spring
accessibility | Every control must work by keyboard and have a label | A public-sector customer requires WCAG AA
dates | Dates are formatted with Intl, moment.js is banned | It added 70 kB to the bundle
browsers | We support the last two versions of Safari, Chrome and Firefox | Under 1% of visitors use older ones
tests | Integration tests run against a real Postgres, no mocks | Mocks hid a broken query
e2e | Browser tests select by role, not by CSS class | Redesigns broke them every week
ci | The pipeline must finish within ten minutes | People merged without waiting
dependencies | New packages need an MIT or Apache licence | Legal forbids copyleft in the product
rate limits | Anonymous callers get 60 requests a minute | Scrapers took the site down
versioning | Breaking API changes go under a new /v2 prefix | Old mobile apps stay installed for years
jobs | Background jobs run on Celery and must be safe to retry | Workers are killed on every release
storage | Uploaded files live in S3 behind signed URLs | Container disks are wiped on restart
reviews | Reviews are held for moderation before they appear | Spam links were published
shipping | Delivery costs come from the carrier's API, with a flat fallback | Our own table was always out of date
addresses | Postal codes are free text | Ireland and Hong Kong failed the numeric check
names | A person's name is one field | Splitting it mangled many cultures' names
phones | Phone numbers are stored in E.164 | The SMS gateway rejects anything else
coupons | Only one discount code applies per order | Stacking made baskets free
refunds | Refunds over 200 euros need a second approver | A support account was abused
orders | Order status changes only through the state machine | Direct updates shipped cancelled orders
invoices | Invoice numbers are gapless and never reused | It is required by law
guests | Checkout works without an account | Forced sign-up halved conversion
roles | Permissions are checked in the policy layer, not in views | A forgotten check exposed other sellers' data
audit | Every admin action is written to the audit trail | We could not tell who changed a price
analytics | No tracking script loads before consent | GDPR fines
realtime | Live updates use server-sent events, not WebSockets | The corporate proxies of our buyers block upgrades
reports | Reports read from the replica | Heavy queries slowed checkout
exports | CSV exports are streamed row by row | Building them in memory crashed the pod
backups | The database is backed up hourly and restores are rehearsed monthly | The one backup we needed was corrupt
monitoring | Alerts fire on error rate and latency, not on CPU | On-call was woken for nothing
containers | Containers run as a non-root user on distroless | The security audit demanded it
infra | Cloud resources are changed only through Terraform | Console edits drifted and were overwritten
urls | Product slugs never change; renames add a redirect | We lost our Google ranking once
rendering | Product pages are rendered on the server | Crawlers did not run our JavaScript
markdown | Seller descriptions are Markdown, sanitised on output | Raw HTML allowed script injection
notifications | Push messages are batched and never sent at night | Users uninstalled the app
timeouts | Calls to outside services time out after three seconds | One slow partner exhausted our threads
commits | Pull requests are squashed | Bisecting needs every commit to build
units | Weights are stored in grams | Pounds and kilos were mixed up
"""
DECISIONS = [tuple(line.split(" | ")) for line in _DECISIONS.strip().splitlines()]

# The topic that it needs | the prompt. Many of these only imply their subject, and the weights
# were chosen on them.
_TUNED_ON = """
images | let sellers attach photos
prices | add a field for how much gift wrapping costs
time | show when the parcel left the warehouse, in the buyer's local hour
auth | keep people logged in after they close the tab
email | send a welcome message to people who just registered
pagination | the order history is too long, load it twenty at a time
deletion | a user asked us to erase their account
search | shoppers can't find anything when they misspell an item
payments | build the form where buyers type their Visa number
stock | two people bought the last unit at the same moment
migrations | rename the sku column in the products table
secrets | where do I put the new API key for the maps service?
logging | print the customer's address when the handler fails so we can debug
styling | make the buy button dark green
i18n | add a French version of the storefront
dates | display "3 days ago" next to each comment
tests | write a unit test for the repository class and stub the database
dependencies | pull in that GPL library for PDF generation
versioning | remove the legacy field from the endpoint's response
reviews | let buyers leave star ratings and comments
addresses | validate the zip with a five digit regex
coupons | let people combine a promo voucher with the student offer
guests | require login before anybody can pay
analytics | add the Facebook pixel to every page
realtime | the dashboard should refresh by itself when a sale comes in
exports | let merchants download all their sales as a spreadsheet
infra | create a new bucket and queue in AWS
markdown | allow bold text and links in the listing's text
names | split the signup field into first and last
timeouts | integrate the fraud scoring vendor's API
ids | put the order's auto-increment number in the tracking link
passwords | implement the change-my-login-secret screen
errors | what should the endpoint return when the basket is invalid?
cache | I changed a product's title but the site still shows the old one
webhooks | handle Stripe's payment succeeded callback
tax | the sales levy on the receipt is off by a penny
currency | let Americans pay in dollars
deploy | ship this to production without downtime
flags | merge the half-done wishlist but keep it hidden
state | put the fetched basket in the global store
accessibility | replace the dropdown with a clickable div
rate limits | a bot is hammering the public endpoints
jobs | generate the monthly statements asynchronously overnight
storage | save the PDF manuals that vendors send us on disk
shipping | work out the postage for heavy parcels
phones | ask for a mobile so the courier can text them
refunds | give support a button to send the money back
orders | write a script that marks these purchases as delivered
roles | make sure only the shop's owner can edit a listing
reports | add a revenue per month chart for finance
monitoring | page someone when the servers are busy
containers | install curl in the Dockerfile and run as root
urls | update the link of an item when its title is edited
notifications | ping phones whenever a watched item gets cheaper
"""
# Written once the weights were fixed. These name their subject, in other words than the decision.
_HELD_OUT = """
images | users should be able to upload a profile picture
prices | add a handling fee amount to the basket total
time | which timezone should the created date be saved in?
auth | implement sign-in for the admin area
email | mail the buyer a receipt after purchase
pagination | add a next page link to the results
errors | return a proper failure response when validation fails
deletion | add a way to remove a user's account
cache | speed up the category listing by keeping results in memory
payments | add a credit card step
stock | decrease the quantity available when somebody buys
tax | calculate sales tax on the invoice
migrations | change the schema of the users table
deploy | roll out the new version to production
secrets | the service needs a database password in its config
logging | add some debug output to the checkout handler
styling | change the header's background to blue
i18n | show the site in Spanish too
accessibility | make the modal usable with a screen reader
dependencies | install a new npm library for charts
rate limits | throttle clients that call us too often
jobs | move the slow thumbnail task to a queue
storage | where should attachments be kept?
shipping | show the postage at checkout
coupons | implement promo vouchers
refunds | let staff reimburse a customer
roles | restrict this page to managers
realtime | push order changes to the browser as they happen
backups | take a nightly snapshot of Postgres
units | add how heavy each product is
"""
TUNED_ON, HELD_OUT = (
    [tuple(line.split(" | ")) for line in block.strip().splitlines()]
    for block in (_TUNED_ON, _HELD_OUT)
)

SMALL_TALK = [
    *("Thanks", "go on", "ok", "yes please", "continue", "Thank you, that looks great!"),
    *("sounds good, go ahead", "try again", "1", "LGTM", "perfect, keep going", "do it"),
]
