<?php

// Stands for a slow query: the worker is held, and uses no CPU.
sleep(1);
echo "ok\n";
