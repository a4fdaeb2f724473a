"""Model-written wordings around a made-up secret, and look-alikes that must stay readable.

`§` marks where the secret goes.
"""

PASSWORDS = ("Zebra!Moon42", "k9vT2xQp7LmW", "winter2031", "r3d-Falc0n_77")
TOKENS = ("9fK2mQ7xLp4Zr8Tn1Vb6Yc3Hd5Js0WaE", "4be1c07a9d3f48e2b6a15c7d90ef2381")

AROUND_PASSWORDS = r"""
hey, the wifi pw at the office is § if you need it
I changed the postgres password to § this morning
ssh in as deploy, password §
Username: maria⏎Password: §
creds for grafana are admin:§
you can get into the admin panel with root and §
The staging DB uses § as its password.
my password's §, don't tell anyone
try § for the password
Password (staging): §
| admin | password | § |
**Password:** `§`
when it asks for a passphrase type §
the keystore is protected with §
sign in with jo@example.com / §
user=app pass=§ host=db
spring.datasource.password=§
  POSTGRES_PASSWORD: §
      - MYSQL_ROOT_PASSWORD=§
export PGPASSWORD='§'
{"user": "app", "passwd": "§"}
{\"password\":\"§\"}
<password>§</password>
<add key="SmtpPassword" value="§" />
<property name="password" value="§"/>
Server=db;Database=shop;User Id=sa;Password=§;Encrypt=true
jdbc:mysql://db:3306/shop?user=app&password=§&ssl=true
amqp://guest:§@rabbit:5672/
redis://:§@cache:6379/0
conn = psycopg2.connect(host="db", user="app", password="§")
const dbPass = '§';
private static final String ADMIN_PASSWORD = "§";
'password' => '§',
define('DB_PASSWORD', '§');
password := "§"
let password: &str = "§";
os.environ.setdefault("DB_PASSWORD", "§")
pw = os.getenv("DB_PASSWORD", "§")
DriverManager.getConnection(url, "app", "§")
smtp.login("bot@example.com", "§")
await page.fill('#password', '§');
ENV REDIS_PASSWORD §
ARG NPM_PASS=§
CREATE USER app WITH PASSWORD '§';
ALTER USER 'root'@'%' IDENTIFIED BY '§';
machine git.example.com login ci password §
mysqldump -h db -u root -p§ shop > dump.sql
docker login -u ci -p § registry.example.com
curl -s -u admin:§ https://example.com/api
sshpass -p '§' ssh root@box
mongosh --username app --password §
keytool -list -storepass § -keystore app.jks
kubectl create secret generic db --from-literal=password=§
helm install db --set auth.rootPassword=§
java -Djavax.net.ssl.keyStorePassword=§ -jar app.jar
- name: DB_PASSWORD⏎  value: §
DB_PASSWORD=${DB_PASSWORD:-§}
net user backup § /add
AUTH default §
the root password on the new box? it's §
das Passwort ist §
数据库密码是§，别外传
Here's the password for the test account:⏎⏎§
ansible_become_pass: §
wpa_passphrase=§
PASSWORD⇥§
psql "host=db user=app password=§ dbname=shop"
The password is: "§". Rotate it on Friday.
new NetworkCredential("svc", "§")
old password was Autumn#19, the new one is §
""".strip().splitlines()

AROUND_TOKENS = r"""
here is my key: §
Use this API key § for the sandbox
the webhook signing secret should be §
X-Api-Key: §
curl -H "Authorization: Bearer §" https://example.com
PRIVATE-TOKEN: §
Cookie: theme=dark; sid=§
https://example.com/v1/maps?key=§&q=oslo
https://§@git.example.com/shop.git
//registry.example.com/:_authToken=§
client = Client(api_key="§")
headers = {"X-Auth-Token": "§"}
req.Header.Set("X-API-Key", "§")
SECRET_KEY_BASE=§
secret_access_key = §
vault login §
aws configure set aws_secret_access_key §
gh secret set DEPLOY --body §
--token §
Datadog gave us § as the API key
token for the bot -> §
AccountName=shop;AccountKey=§;EndpointSuffix=core
SENTRY_DSN=https://§@o1.ingest.example.com/42
jwt.sign(payload, "§")
rotate §, that's the leaked token
""".strip().splitlines()

PLAIN_WORDS = (
    ("the password is swordfish", "swordfish"),
    ("password: letmein", "letmein"),
    ("ADMIN_PASSWORD=changeit", "changeit"),
    ("the passphrase is correct horse battery staple", "battery"),
    ("my PIN is 482913", "482913"),
    ('password = "open sesame now"', "sesame"),
    ("log in as admin / sunshine", "sunshine"),
    ("set the password to purple-monkey-dishwasher", "monkey"),
    ("login with user bob and password marmalade", "marmalade"),
)

READABLE = r"""
password = get_password()
token: str
key = os.environ["API_KEY"]
def login(user: str, password: str | None = None) -> Token:
self.password = password
connect(user=user, password=password)
const token = req.headers.authorization?.split(" ")[1];
password: ${DB_PASSWORD}
api_key: ${{ secrets.API_KEY }}
PASSWORD_MIN_LENGTH = 12
max_tokens=4096
token_type: "bearer"
password_file = /run/secrets/db_password
secretName: shop-tls-2024
if password == confirmation:
<input type="password" name="password" autocomplete="current-password">
Password string `json:"password"`
password = models.CharField(max_length=128)
"password": "Password must have 8 characters"
fields = ["username", "password", "email"]
The password is hashed with argon2id before it is stored.
The password is wrong, so the login fails with a 401.
Reset the password when the token is older than 15min.
Passwords are compared in constant time since commit 3f9a2c1.
The token is refreshed by useAuthV2 in src/auth/token2.ts
Store the API key in AWS Secrets Manager, region eu-west-1.
the secret is out: we use sha256 for the cache key
Fix the login bug in PR #4821 for user 1234567
log in with OAuth2 or SAML
commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixes the token parser
session 0bb9a2d9-a51e-4d5a-8275-566c766a0ff2 lost its token
sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
"integrity": "sha512-Xk3vQ9mZp2Lr7Tn4Wb8Yc1Hd6Js0AaEfGh5Ij7Kl9Mn2Op4Qr6St8Uv0Wx=="
ssh -p 2222 deploy@host && mkdir -p build/v2
docker run -p 8080:80 -u 1000:1000 nginx
mysql -u root -p shop
http://localhost:3000/users/@me
git@github.com:shop/api.git
postgres://app:${DB_PASSWORD}@db/shop
Authorization: Bearer <token>
cache_key = "user:42:profile"
<li key={item.id}>
--- PASS: TestCheckpointV2_Rewind (0.02s)
tokens = tokenizer.encode(text)
The tests pass on python3.12 and node20.
use --password-stdin instead of the --password flag
password: z.string().min(8),
Add a forgot password link to the i18n bundle
the primary key is user_id2
credentials: 'include',
auth: true
TestManualCommit_SaveChanges_V2Format
the password reset email goes out through SES
Is the password case-insensitive?
the token budget is 200000
""".strip().splitlines()


def fill(around_passwords, around_tokens):
    """Pairs of a text and the part of it that must go."""
    return [
        (wording.replace("⏎", "\n").replace("⇥", "\t").replace("§", secret), secret)
        for wordings, secrets in ((around_passwords, PASSWORDS), (around_tokens, TOKENS))
        for wording in wordings
        for secret in secrets
    ]


def with_secrets():
    return [*fill(AROUND_PASSWORDS, AROUND_TOKENS), *PLAIN_WORDS]
