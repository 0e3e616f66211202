import os
import threading
import time

import silent


def misbehave():
    os.chdir("elsewhere")
    os.write(1, b"noise")
    threading.Thread(target=time.sleep, args=[600]).start()


class Tagger(silent.Tagger):
    def fit(self, train, dev, context):
        misbehave()
