"""How a view reaches the table, the store, the camera and the profiles."""

from flask import Flask, current_app

from companion.services import Services


def attach(app: Flask, running: Services) -> None:
    app.extensions[__name__] = running


def services(app: Flask | None = None) -> Services:
    running: Services = (app or current_app).extensions[__name__]
    return running
