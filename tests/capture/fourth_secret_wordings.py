"""A fourth model-written set of made-up secrets, each marked «like this», and look-alikes."""

import re

_MARKED = r"""
ok try again, I reset it to «Maple-Door-4417» just now
creds for the staging box are deploy / «n0rthw1nd!»
btw the grafana pw changed, it's «otterpancake9» now
can you log in with my account? user is mkt-bot, pass «Qz7vLm2pXe»
the 2fa backup code is «4821-9937» if it asks
here's the token, pls don't commit: «f3b19a7c52de48e0a6c1d9b7e2f04a85»
same password as before («Blu3Heron22») but the new host
vpn shared secret -> «wintergarden1988»
I put «sunflowerTaxi81» as the admin password for now
webhook signing secret we got from them: «7Hn2KqP9xVb4Lm8RtY3c»
the keystore passphrase is "«lantern mango river eleven»"
redis needs AUTH, use «r3d1sCache77»
passwd is «Tq8!zr4Lw» and the port is 2222
use this api key instead «ak_9f82hd73kdl20sm4xq71»
[database]\nuser = shop\npasswd = «gr33nKettle»
smtp:\n  login: mailer\n  pwd: «postb0xRed»
DATABASE_URL=mysql2://app:«c0ff33beans»@10.0.0.4/shop
  "clientSecret": "«Xk2~8Qp.vR7mZt4_Lw9»",
<password>«mavenDeploy7»</password>
bind_password: '«ld4pReader»'
MAIL_PW=«thistleDown5»
wpa_passphrase=«orangebicycle»
resource "aws_db_instance" "a" { master_password = "«tfMaster2029»" }
registry.auth.token: «d41f7c0b9e2a4c68b3f5»
Server=db;Uid=sa;Pwd=«Sql$erver19»;
PresharedKey = «yAnz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk=»
la contraseña del servidor es «Nube7Verde»
le mot de passe de la base, c'est «Chataigne42»
das Kennwort für den Testserver: «Apfelbaum19»
a senha do banco é «Jabuticaba55»
la password del database è «Girasole2030»
het wachtwoord is nu «Fietsbel88»
пароль от сервера: «Berezka2029»
数据库密码是 «longjing2028»
本番のパスワードは «sakura5521x» です
hasło do bazy to «Pierogi2031»
lösenordet till servern är «Kanelbulle7»
veritabanı şifresi «Lokum3456»
mật khẩu là «phobo2030vn»
el token de acceso es «8c2e7a91d04f4b36a5e1c7d2»
"""

READABLE = [
    "See Issue#42 and PR#1234, then Ticket#9981.",
    "void move(const Vector3& v, Matrix4x4& out, Texture2D& atlas);",
    "=SUM(Sheet1!A1:B2) + Budget2025!C14",
    "let buffer: Float32Array! = load(); var view: UIView2!",
    "We use Vue3+Vite for the login page.",
    "The key point is Vue3+Vite, and the token is a Float32Array!",
    "Pin React18@latest and Python3&Node20 in Build#7781.",
    "Log in with OAuth2+PKCE, or sign in with Web3Auth!",
    "The password field is a Utf8String& reference.",
    "The token is base64url-encoded.",
    "It reads credentials from the keychain (or set SHOP_E2E_CLIENT_BIN)",
    "Happy2025! It works on Windows11!",
]


def with_secrets():
    lines = [line.replace("\\n", "\n") for line in _MARKED.strip().split("\n")]
    return [(re.sub("[«»]", "", line), re.search("«(.*)»", line)[1]) for line in lines]
