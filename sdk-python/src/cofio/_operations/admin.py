"""The operations on the daemon as a whole."""

from collections.abc import Sequence
from functools import partial

from cofio._calls import Call, Carrier, gathered, single
from cofio._decoding import decode, each, nothing, one
from cofio._operations.store import StoreAdmin
from cofio._results.admin import Compaction, DaemonStatus, NewToken, Settings, Switches, Token, User

_SWITCHES = one(Switches, "switches")


class Admin(StoreAdmin[Carrier]):
    @single
    def status(self) -> Call[DaemonStatus]:
        return self._call("GetStatus", partial(decode, DaemonStatus))

    @single
    def settings(self) -> Call[Settings]:
        """The settings in force, defaults included."""
        return self._call("GetSettings", partial(decode, Settings))

    @gathered
    def users(self) -> Call[list[User]]:
        """The users who own a memory."""
        return self._call("ListUsers", each(User, "users"), page_size=1000)

    @single
    def alias_source(
        self, name: str, *, shown_as: str, request_id: str | None = None
    ) -> Call[None]:
        """Corrects how a `source_agent` or `source_phase` is shown and filtered."""
        return self._call(
            "AliasSource",
            nothing,
            name=name,
            shown_as=shown_as,
            request_id=request_id,
        )

    @single
    def pause(self, *, request_id: str | None = None) -> Call[Switches]:
        """Stops folder indexing, hooks and learning until `resume`, also across a restart."""
        return self._call("SetSwitches", _SWITCHES, paused=True, request_id=request_id)

    @single
    def resume(self, *, request_id: str | None = None) -> Call[Switches]:
        return self._call("SetSwitches", _SWITCHES, paused=False, request_id=request_id)

    @single
    def schedule(
        self,
        *,
        decay: bool | None = None,
        consolidation: bool | None = None,
        request_id: str | None = None,
    ) -> Call[Switches]:
        """Switches the daily runs for every user on or off. One that is left out stays as it is."""
        return self._call(
            "SetSwitches",
            _SWITCHES,
            scheduled_decay=decay,
            scheduled_consolidation=consolidation,
            request_id=request_id,
        )

    @single
    def compact(self) -> Call[Compaction]:
        """Returns when no file holds the bytes of anything that was erased."""
        return self._call("Compact", partial(decode, Compaction), long=True)

    @single
    def create_token(
        self,
        name: str,
        *,
        role: str,
        user_ids: Sequence[str] = (),
        namespaces: Sequence[str] = (),
        read_namespaces: Sequence[str] = (),
        agent: str | None = None,
        feature: str | None = None,
        product: str | None = None,
        organization: str | None = None,
        request_id: str | None = None,
    ) -> Call[NewToken]:
        """Makes a token for TCP, with the role read, write or admin. Its secret is shown once."""
        return self._call(
            "CreateToken",
            partial(decode, NewToken),
            name=name,
            role=role,
            user_ids=user_ids,
            namespaces=namespaces,
            read_namespaces=read_namespaces,
            agent=agent,
            feature=feature,
            product=product,
            organization=organization,
            request_id=request_id,
        )

    @gathered
    def tokens(self) -> Call[list[Token]]:
        """The oldest first, with those that were revoked."""
        return self._call("ListTokens", each(Token, "tokens"), page_size=1000)

    @single
    def revoke_token(self, name: str, *, request_id: str | None = None) -> Call[Token]:
        """By its name or id. Its open streams and calls end at once."""
        return self._call("RevokeToken", one(Token, "token"), name=name, request_id=request_id)

    @single
    def shutdown(self, *, restart: bool = False) -> Call[None]:
        """Asks the daemon to finish the calls under way, and stop or start again."""
        return self._call("Shutdown", nothing, restart=restart)
