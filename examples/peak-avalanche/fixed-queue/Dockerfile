FROM php:8.3-fpm
COPY pool.conf /usr/local/etc/php-fpm.d/zz-pool.conf
COPY index.php .
