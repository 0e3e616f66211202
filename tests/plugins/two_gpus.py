"""A stand-in for torch that has two GPUs, and notes the one that it is given."""


class Cuda:
    chosen = 0

    def is_available(self):
        return True

    def device_count(self):
        return 2

    def set_device(self, number):
        self.chosen = number


cuda = Cuda()


def manual_seed(seed):
    pass


def set_num_threads(count):
    pass
