"""A real SMTP server on loopback, which keeps what it receives."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tests.processes import free_port

HOST = "127.0.0.1"


class MailServer:
    """Each of `messages` is an `email.message.EmailMessage`, with its text as `body` and its recipients as `to`."""

    def __init__(self):
        self.messages = []
        self.refused = set()  # addresses that have no mailbox
        self.port = free_port()
        self.controller = None
        self.start()

    def start(self):
        """Also brings it back, on the same port, after `stop`."""
        self.controller = Controller(self, hostname=HOST, port=self.port, server_hostname="localhost")
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
            self.controller = None

    def environment(self):
        return {"EMAIL_URL": f"smtp://{HOST}:{self.port}"}

    def sent_to(self, address):
        return [message for message in self.messages if address in message.to]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        content = envelope.content.replace(b"\r\n", b"\n")
        message = email.message_from_bytes(content, policy=email.policy.default)
        message.to = envelope.rcpt_tos
        message.body = message.get_body(["plain"]).get_content()
        self.messages.append(message)
        return "250 OK"
