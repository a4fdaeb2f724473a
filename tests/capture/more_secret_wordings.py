"""A second set, written after the rules had been fitted to the first."""

from tests.capture.secret_wordings import fill

AROUND_PASSWORDS = r"""
FYI Jenkins is admin / § until Monday
the pwd for the bastion got reset, now §
I set it up with the password "§" (temporary)
Temp password — §
login: ops⏎pass: §
Use § when sudo prompts you for the password.
our RDS master password, §, is in the old ticket
email qa@example.com password §
the zip's password is §
DB creds: app / §
can you put § in the .env as the db password
Passwords: staging §
[client]⏎user=root⏎password=§
db.password: '§'
"Password": "§",
:password => "§"
password="§"⏎
$db_pass = "§";
$env:DB_PASSWORD = "§"
set DB_PASS=§
docker run -e POSTGRES_PASSWORD=§ postgres:16
PGPASSWORD=§ psql -h db
mongodb+srv://app:§@cluster0.example.net/shop
git clone https://ci:§@git.example.com/x.git
wget --http-password=§ https://example.com
redis-cli -h cache -a § ping
az login -u jo@example.com -p §
ldapsearch -D cn=admin -w § -b dc=example
openssl pkcs12 -export -passout pass:§
sqlcmd -S db -U sa -P §
echo § | docker login -u ci --password-stdin
config.setPassword("§");
.password("§")
auth=("admin", "§")
auth: { user: 'bot', pass: '§' }
cy.get('[name=password]').type('§')
bcrypt.hashSync("§", 10)
#define WIFI_PASS "§"
variable "db_password" {⏎  default = "§"⏎}
<server><username>ci</username><password>§</password></server>
CREATE LOGIN app WITH PASSWORD = '§'
storePassword '§'
rootpw §
app:§@tcp(db:3306)/shop
+SMTP_PASS=§
- password: §
username=jo&password=§
Le mot de passe est §
it rejects § even though that's the right password
bindCredential: §
""".strip().splitlines()

AROUND_TOKENS = r"""
my token is §
Here's the key for the weather service: §
client secret §
Authorization: Token §
"authorization": "Bearer §"
api-key: §
?access_token=§
export CF_API_TOKEN=§
apiKey: "§",
const KEY = "§"
client-key-data: §
"auth": "§"
ngrok config add-authtoken §
kubeadm join 10.0.0.1:6443 --token §
Set-Cookie: session=§; HttpOnly
The HMAC secret we share with billing is §.
Ocp-Apim-Subscription-Key: §
new Stripe("§")
app.secret_key = b'§'
paste § into the token field
""".strip().splitlines()

READABLE = r"""
password_hash = bcrypt.hash(password)
const { token } = await res.json();
token = token.strip()
secret: process.env.JWT_SECRET,
password: Optional[str] = None
if (!password) throw new Error("password required");
Users who forget their password get a link that works for 24h.
The admin page is at /admin/v2 and needs a login.
Keep the token in memory, never in localStorage.
rotate the signing key every 90 days
Authentication uses RS256 and a 2048-bit key.
the root cause is in parser2.go
fix login on iOS17 and Safari
uses: actions/checkout@v4
keyboard: us
compass = north
bypass_cache=true
author: Jo
path: src/v2/index.ts
--- PASS: TestE2E_Rewind (1.2s)
private_key: Ed25519PrivateKey
redis://[[username]:[password]]@localhost:6379/0
client = boto3.client("s3", region_name="us-east-1")
request id 7c9e6679-7425-40de-944b-e07fc1f90ae7 failed auth
the password field is too narrow
""".strip().splitlines()


def with_secrets():
    return fill(AROUND_PASSWORDS, AROUND_TOKENS)
