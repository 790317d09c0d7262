"""Usage: mail_server.py. A real SMTP server on a port that the system chooses. It prints that port,
and then each message as a line of JSON."""

import asyncio
import email
import email.policy
import json

from aiosmtpd.smtp import SMTP


class Printer:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        print(json.dumps(dict(to=envelope.rcpt_tos[0], subject=message["Subject"],
                              text=message.get_content())), flush=True)
        return "250 OK"


async def serve():
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Printer(), hostname="mail"), "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(serve())
