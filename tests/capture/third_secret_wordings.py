"""A third model-written set of made-up secrets, each marked «like this», and look-alikes."""

import re

_MARKED = r"""
ssh into the bastion, it'll ask for a password, type «Zebra42cloud»
the wifi pw at the office is «purplemonkeydishwasher»
I changed the db password from «Oldpass99» to something else
for grafana use admin and «gr4fanaRocks»
mongo creds -> shopuser : «t0ps3cr3tpw»
Here's my OpenWeather key, «9c1f7e2ab64d4c0f8e35a7d21b90c6fe», don't commit it
sudo password on the pi: «raspberry77»
Our Datadog API key (prod) is «4be1c0d97a3f42e68b5d01c9f7a3e2d8».
«hunter2go» is what you need to unlock the keystore
The new root pw's «Tr0mbone-Lake»
**Password:** `«mellow-tiger-88»`
| staging | deploy | password | «Vx9plmQ2z» |
Passwort für die Datenbank lautet «Sommer2031x»
la clave de la base de datos es «Gato4Negro7»
export PGPASSWORD='«correct horse battery»'
MYSQL_ROOT_PASSWORD: «rootbeer»
spring.datasource.password=«s3cr3t»
<add key="SmtpPassword" value="«m41lM3now»" />
<property name="hibernate.connection.password">«h1bern8»</property>
$env:API_TOKEN = "«a81f0c2d9e7b4a6c»"
define('DB_PASSWORD', '«wp-bl0g-pass»');
config :app, Repo, password: "«ph03nixdb»"
(def db-password "«cl0jurepw»")
let secretKey: String = "«swiftS3cretKey01»"
os.environ["STRIPE_WEBHOOK_SECRET"] = "«zz91kdlq0193kfmx»"
System.setProperty("javax.net.ssl.keyStorePassword", "«changeit42»");
headers.set("X-Api-Key", "«k29dk20dk3mfl49s»")
req.SetBasicAuth("svc", "«g0ph3rPass»")
conn = psycopg2.connect(host="db", user="app", password="«elephant»")
Server=db;Database=shop;Uid=sa;Pwd=«SqlS3rver»;
DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«q8Zr1kP0vXw3Lm9TnB4sYh7Jd2Fc6Ga5Ue==»;
amqps://worker:«r4bb1t%40mq»@mq.example.com:5671/prod
redis://:«onlyapassword»@cache:6379/0
git clone https://oauth2:«x7Kd93mfLq02»@git.example.com/a/b.git
https://api.example.com/v1/items?api_key=«f00dfacecafe1234»&page=2
curl -H 'PRIVATE-TOKEN: «Yx3kd9Lmq2Zp»' https://git.example.com
curl -d 'username=bob&password=«b0bspass»' https://example.com/login
wget --http-password=«wg3tpass» https://example.com/f
kubectl create secret generic db --from-literal=password=«kub3pass»
kubectl create secret generic api --from-literal=stripe=«rk29dkLq0x8Zp»
vault login «s.Qm3kd9LpX2vB7nR4tY6wZ1aC»
vault kv put secret/db pass=«v4ultpw»
aws configure set aws_secret_access_key «wJ4lrXUtnF3MI/K7MD3NG/bPxRf1CYk9dLq2Zp0x»
npm config set //registry.example.com/:_authToken «0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0»
heroku config:set SECRET_KEY_BASE=«3f9a0c1b7d2e4f6a8b0c»
gpg --batch --passphrase «gpgPhrase9» -d file.gpg
keytool -list -keystore app.jks -storepass «jksStore1»
nmcli dev wifi connect Office password «wifiPass2031»
lftp -u deploy,«ftpS3cret» ftp.example.com
az login --service-principal -u app -p «Az8~kd92.Lq0xZp» --tenant shop
ansible-playbook site.yml -e "ansible_become_pass=«b3comeMe»"
ALTER ROLE app WITH LOGIN PASSWORD '«pgR0lePw»';
db.createUser({user: "app", pwd: "«m0ngoPw»"})
ACL SETUSER worker on >«r3disAclPw» ~* +@all
snmp-server community «n3tw0rkRO» RO
enable secret 0 «c1scoEnable»
otpauth://totp/shop:bob?secret=«JBSWY3DPEHPK3PXQ»&issuer=shop
SENTRY_DSN=https://«8f3a1c9e0b7d4f62a5c8e1d3b7f90a24»@o1.ingest.example.com/42
seed phrase: «ripple lamp orbit canyon velvet mango tunnel sister fabric window april noble»
- name: DB_PASS\n  value: «k8sEnvPw»
"""

READABLE = [
    "The password field is validated on blur, and the token is refreshed every 15min.",
    "Fixed the token refresh in 3f9a0c1b7d2e4f6a8b0c1d2e3f4a5b6c7d8e9f01",
    "secret_name: prod-db-credentials-v2",
    "const token = await getToken(user.id);",
    "password_reset_url = 'https://example.com/reset'",
    "max_tokens=4096, token_limit: 200000",
    "The cache key is user:42:profile",
    "Use argon2id for passwords because bcrypt truncates at 72 bytes",
    "We sign tokens with RS256 instead of HS256",
    "the auth service is auth-svc-v2 on port 8443",
    "primary key is order_id2",
    "login fails with ERR_CONN_RESET on Safari17",
    "The session token is stored in localStorage",
    "The password is hashed before it is stored.",
    "the API key lives in AWS_SECRET_ACCESS_KEY",
    "password: z.string().min(8)",
    "key={item.id}",
    "tests pass with python3.12 and node20",
    "git checkout feature/AUTH-1234-password-reset",
    "user 550e8400-e29b-41d4-a716-446655440000 cannot log in",
    "passwordInput.focus()",
    "docker run -p 8080:80 -e DB_PASSWORD shop:1.4.2",
    "Rename the token to accessToken",
    "the password is optional",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "kubectl get secret db-creds-2 -o yaml",
    "The secret is rotated by lambda-rotate-v3 every 30d",
    "The key is idempotency, so retries are harmless",
    "Move the password check to middleware.",
    "Change the password hashing to Argon2.",
    "pin react to 18.2.0 and pin node to 20",
    "Auth uses JWT with 15-minute expiry and httpOnly cookies",
    "Passwords are checked with zxcvbn4 on the client",
    "the password column is nullable, token is varchar255",
    "def login(user, password=None, token=default_token):",
    "Send the password reset email to customers",
]


def with_secrets():
    lines = _MARKED.strip().split("\n")
    return [
        (re.sub("[«»]", "", line).replace("\\n", "\n"), re.search("«(.*)»", line)[1])
        for line in lines
    ]
